from django.db import models


class Submission(models.Model):
    """A form that is being saved, or was a moment ago. See kb.views.submissions.repeated_forms."""

    key = models.CharField(max_length=64, primary_key=True, help_text="A digest of all that was sent.")
    browser = models.CharField(max_length=64, help_text="A digest of the sender's CSRF cookie.")
    reply = models.BinaryField(null=True, help_text="Encrypted. Null while the form is being saved.")
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"Submission {self.key[:8]}"
