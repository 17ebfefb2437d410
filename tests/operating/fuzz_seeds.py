"""One small, valid input of each kind, for the fuzzer to damage."""

import json

_TIME = "2024-03-01T10:00:00Z"
LOG = """2024-03-01T10:00:00Z INFO openshift-install 4.11.0-0.nightly-2022-04-24-135651 platform: aws
level=error msg="Error: lease \\"a-7\\" is lost: password=hunter2hunter2 https://me:pw@db.example.com"
│ Error: Invalid state
E0301 10:00:01.5 1 sync.go:41] failed to sync: rpc error: code = Unavailable
{"level": "error", "msg": "renewal failed", "stack": "at a.B.c(B.java:1)\\n"}
java.io.IOException: timed out
\tat com.example.Ledger.renew(Ledger.java:41)
Caused by: java.net.SocketException: reset
Traceback (most recent call last):
  File "/srv/app.py", line 3, in run
KeyError: 'lease'
panic: runtime error: index out of range [3]
goroutine 1 [running]:
fatal: [host]: FAILED! => {"msg": "no disk"}
-----BEGIN RSA PRIVATE KEY-----
bm90IGEga2V5
"""
VERSIONS = ("4.11.0-0.nightly-2022-04-24-135651", "4.10.z", "v1.2.3-rc.1+b5", "1:2.4-3.el9", "1!2.0.post1")
_ERROR = "Version: 2.4.1\njava.io.IOException: lease timed out\n\tat com.example.Ledger.renew(Ledger.java:41)"
_REPLY = "Fixed by https://github.com/acme/widget/pull/7. Verified on 2.4.3. Workaround: restart it."
_PLAIN = {"id": "1", "title": "Stalls", "body": _ERROR, "product": "Widget", "created": _TIME}
_ADF = {"type": "doc", "content": [{"type": "codeBlock", "content": [{"type": "text", "text": _ERROR}]}]}

_DOCUMENTS: dict[str, object] = {
    "plain.jsonl": _PLAIN
    | {
        "affects": ["2.4.1"],
        "platforms": ["AWS"],
        "symptoms": [{"text": _ERROR, "required": ["lease"], "pattern": "l.+e"}],
        "errata": [{"name": "ACBA-2024:2", "issued": "2024-03-03", "release": "2.4.3"}],
        "links": [{"kind": "duplicate_of", "id": "2"}],
        "verifications": [{"result": "verified", "build": "2.4.3", "runs": 9, "hits": 0}],
    },
    "bugzilla.json": {
        "bugs": [
            {"id": 41, "summary": "Stalls", "last_change_time": _TIME, "depends_on": [5], "version": ["2.4"]}
            | {"groups": [], "comments": [{"count": 0, "text": _ERROR}, {"count": 1, "text": _REPLY}]}
        ]
    },
    "jira.json": {
        "issues": [
            {
                "key": "WID-1",
                "fields": {"summary": "Stalls", "description": _ADF, "fixVersions": [{"name": "2.5"}]}
                | {"comment": {"comments": [{"id": 1, "body": "h1. A\n{code}x{code}\n||a||\n[b|http://c]"}]}},
            }
        ]
    },
    "github.json": [
        {"id": 9, "number": 7, "title": "Stalls", "html_url": "https://github.com/acme/widget/issues/7"}
        | {"body": _ERROR, "state": "open", "comments": 0, "labels": [{"name": "affects-2.4"}]}
    ],
    "discourse.json": {
        "id": 3,
        "title": "Stalls",
        "post_stream": {"posts": [{"id": 1, "post_number": 1, "cooked": f"<p>A</p><pre>{_ERROR}</pre>"}]},
    },
    "csaf.json": {
        "document": {
            "title": "Bug Fix Advisory: Widget 2.4.3 update",
            "tracking": {"id": "ACBA-2024:2", "initial_release_date": _TIME},
            "references": [{"url": "https://bugs.example.com/show_bug.cgi?id=41"}],
        }
    },
}
EXPORTS = {name: json.dumps(document) for name, document in _DOCUMENTS.items()} | {
    "plain.csv": f'id,title,body,created,affects\n1,Stalls,"{_ERROR}",1 March 2024,2.4.1\n',
    "bugzilla.csv": f'bug_id,short_desc,bug_status,changeddate\n41,"Stalls",NEW,{_TIME}\n',
    "jira.csv": f"Issue key,Summary,Description,Comment\n"
    f'WID-1,Stalls,"{_ERROR}",01/Mar/24 1:00 PM;dev-1;{_REPLY}\n',
    "bugzilla.xml": "<bugzilla><bug><bug_id>41</bug_id><short_desc>Stalls</short_desc>"
    f"<long_desc><bug_when>{_TIME}</bug_when><thetext>{_ERROR}</thetext></long_desc></bug></bugzilla>",
    "jira.xml": "<rss><channel><item><key>WID-1</key><summary>Stalls</summary>"
    f"<description>&lt;pre&gt;{_ERROR}&lt;/pre&gt;</description></item></channel></rss>",
    "updateinfo.xml": f'<updates><update><id>ACBA-2024:2</id><issued date="{_TIME}"/><references><reference '
    'type="bugzilla" href="https://bugs.example.com/show_bug.cgi?id=41"/></references></update></updates>',
    "bugzilla.txt": "Bug 41 - Stalls\nSummary:\tStalls\nProduct:\tWidget\tReporter:\tdev-1\n"
    "Component:\tLedger\n"
    f"Status:\tCLOSED ERRATA\nVersion:\t2.4\n\nDescription dev-1 2024-03-01 10:00:00 UTC\n{_ERROR}\n\n"
    f"Comment 1 qa-1 2024-03-02 10:00:00 UTC\n{_REPLY}\n",
    "discourse.txt": f"Stalls\n\nSupport\n1\n\n{_ERROR}\n2\n\n{_REPLY}\n1 Like\n3\n\n"
    "This topic was automatically closed 7 days after the last reply.",
}
JUNIT = f'<testsuite><testcase name="a"><failure message="no">{_ERROR}</failure></testcase></testsuite>'
