"""Django's admin, for administrators. Bugs are saved through kb.writing, like everywhere else.

`bugs` edits a bug, with its `parts` as inlines, and `catalog` the rows that bugs share.
"""

from django.contrib import admin
from django.contrib.auth import admin as auth_admin  # noqa: F401
from django.contrib.auth.models import Group

from kb.admin import bugs, catalog  # noqa: F401

admin.site.site_header = admin.site.site_title = "Known Bugs admin"
# Roles decide what people may do, so groups would only mislead.
admin.site.unregister(Group)
