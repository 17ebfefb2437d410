from django.urls import path

from kb.linked_pages import RUN_ROUTE
from kb.views.runs import bugs, inbox, runs, sharing

urlpatterns = [
    path("ci/", runs.overview, name="ci_overview"),
    path("ci/runs/", runs.run_list, name="runs"),
    path(RUN_ROUTE, runs.run_page, name="run"),
    path("ci/runs/<int:pk>/remove/", runs.remove, name="remove_run"),
    path("ci/inbox/", inbox.inbox_page, name="inbox"),
    path("ci/failures/<int:pk>/", inbox.failure_page, name="failure"),
    path("ci/failures/<int:pk>/add/", inbox.add_as_bug, name="add_failure"),
    path("ci/failures/<int:pk>/attach/", inbox.attach, name="attach_failure"),
    path("ci/failures/<int:pk>/ignore/", inbox.ignore, name="ignore_failure"),
    path("ci/regressions/", runs.regression_list, name="regressions"),
    path("ci/regressions/<int:pk>/close/", bugs.close_regression, name="close_regression"),
    path("bugs/<int:pk>/sightings/", bugs.sightings_page, name="sightings"),
    path("bugs/<int:pk>/hit/", bugs.hit, name="hit"),
    path("bugs/<int:pk>/verify-from-ci/", bugs.verify_from_ci, name="verify_from_ci"),
    path("shared/", sharing.shared_results, name="shared_results"),
    path("shared/<slug:key>/", sharing.shared_result, name="shared_result"),
    path("shared/<slug:key>/delete/", sharing.delete, name="delete_shared_result"),
]
