"""The routes that CI jobs call, to look up their logs and to record their runs."""

from collections.abc import Sequence
from typing import Annotated, Literal

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile
from pydantic import BeforeValidator, ConfigDict, Json, TypeAdapter

from kb import records
from kb.accounts.guards import UserRequest
from kb.answers.uploads import bundle_of
from kb.api.auth import requires
from kb.api.problems import PROBLEMS
from kb.files.bundle import Bundle
from kb.files.junit import limit_tests, read_junit, split_report
from kb.logs.pasted_text import EmptyLogError, read_paste
from kb.models.runs import Run
from kb.models.visibility import Viewer
from kb.report.jobs import MOST_LOGS, Job, Log, Outcome, Reply, StatedSetup, check_size, read_outcome
from kb.report.schema import UnreadFile
from kb.runs.job_answers import answer_files, answer_logs, reports_of
from kb.runs.recording import record
from kb.runs.removal import remove_run

router = Router(tags=["runs"])
_REPLY = TypeAdapter(Reply)


class SentLog(Schema):
    text: str
    name: records.Text = ""
    kind: Literal["log", "test", "flaky"] = Field("log", description="A whole log, or one failure of a test.")
    output: str = Field("", description="What the test printed.")


class Logs(Schema):
    """Any of `log`, `junit` and `logs`: up to 25 MB together. Their reports come in that order."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    log: str = ""
    junit: str = Field("", description="JUnit XML. Each failure in it gets a report.")
    logs: list[SentLog] = Field([], max_length=MOST_LOGS)
    product: records.Name = ""
    platform: records.Name = ""


class Question(Logs):
    version: records.Name = ""


class ReplyAudience(Schema):
    public: bool = Field(False, description="Leave restricted records out of the reply, as for a job's log.")

    def viewer(self, request: HttpRequest) -> Viewer:
        return AnonymousUser() if self.public else request.user


class RunFacts(ReplyAudience):
    name: records.Key = Field(description="The job's name, the same for each of its runs.")
    url: records.Url = ""
    id: records.Name = Field("", description="Tells runs apart where the URL does not.")
    product: records.Name = ""
    build: records.Name = Field(
        "", description="The version that was tested. Read from the logs if left out."
    )
    platform: records.Name = ""
    outcome: Annotated[Outcome, BeforeValidator(lambda word: read_outcome(str(word)))] | None = Field(
        None, description="If left out, it is judged from the logs."
    )
    finished: records.Moment | None = Field(None, description="Now, if left out.")

    def recorded(self, request: UserRequest, sent: Sequence[Log] | Bundle) -> HttpResponse:
        job = Job(self.name, self.url, self.id, self.outcome, self.finished)
        stated = StatedSetup(self.product, self.build, self.platform)
        site = request.build_absolute_uri("/")
        return _json_reply(record(job, sent, stated, request.user, site, viewer=self.viewer(request)))


class NewRun(RunFacts, Logs):
    pass


class Files(Schema):
    unread: list[Json[UnreadFile]] = Field(
        [], description="Files that the sender could not read, each as JSON with `name` and `reason`."
    )


class FilesQuestion(ReplyAudience, Files):
    name: records.Name = Field("", description="The job's. What its passing runs print too is set aside.")
    product: records.Name = ""
    version: records.Name = ""
    platform: records.Name = ""


class FilesRun(RunFacts, Files):
    pass


@router.post("/match/logs", response={200: Reply, **PROBLEMS})
def match_logs(request: HttpRequest, question: Question) -> HttpResponse:
    """Find the known bugs in several logs or failed tests. Nothing is stored."""
    stated = StatedSetup(question.product, question.version, question.platform)
    return _json_reply(answer_logs(_logs(question), stated, request.user, request.build_absolute_uri("/")))


@router.post("/runs", response={200: Reply, 201: Reply, **PROBLEMS}, auth=requires("kb.add_run"))
def record_run(request: UserRequest, run: NewRun) -> HttpResponse:
    """Record a run, passed or failed. One that was reported before counts once, and is answered with 200."""
    return run.recorded(request, _logs(run))


@router.post("/match/files", response={200: Reply, **PROBLEMS}, url_name="match_files")
def match_files(
    request: HttpRequest, question: Form[FilesQuestion], file: File[list[UploadedFile]]
) -> HttpResponse:
    """Find the known bugs in logs, test reports and archives, with one report for all. Nothing is stored."""
    viewer = question.viewer(request)
    answer = answer_files(bundle_of(file, question.unread), viewer, job=question.name)
    stated = StatedSetup(question.product, question.version, question.platform)
    return _json_reply(Reply(reports_of([answer], stated, viewer, request.build_absolute_uri("/"))))


@router.post(
    "/runs/files",
    response={200: Reply, 201: Reply, **PROBLEMS},
    auth=requires("kb.add_run"),
    url_name="run_files",
)
def record_files(request: UserRequest, run: Form[FilesRun], file: File[list[UploadedFile]]) -> HttpResponse:
    """Record a run by its files. With a file unread, a run that did not fail is answered but not recorded."""
    return run.recorded(request, bundle_of(file, run.unread))


@router.delete("/runs/{int:pk}", response={204: None, **PROBLEMS}, auth=requires("kb.add_run"))
def delete_run(request: UserRequest, pk: int) -> Status[None]:
    """Remove a run that was reported by mistake, with its sightings and its place in every share."""
    remove_run(get_object_or_404(Run, pk=pk))
    return Status(204, None)


def _logs(sent: Logs) -> list[Log]:
    logs = [Log(text)] if (text := _text(sent.log)) else []
    if junit := _text(sent.junit).encode():
        above, xml, below = split_report(junit) or (b"", junit, b"")
        tests = [result.log for result in read_junit(xml, "utf-8").results]
        logs += limit_tests(tests, max(MOST_LOGS - len(logs) - len(sent.logs) - 1, 1))
        if around := (above + below).decode().strip():
            logs.append(Log(around))
    logs += [Log(_text(each.text), each.name, each.kind, _text(each.output)) for each in sent.logs]
    check_size(logs)
    return logs


def _text(sent: str) -> str:
    try:
        return read_paste(sent)
    except EmptyLogError:
        return ""


def _json_reply(reply: Reply) -> HttpResponse:
    status = 201 if reply.run and reply.run.is_new else 200
    return HttpResponse(_REPLY.dump_json(reply), content_type="application/json", status=status)
