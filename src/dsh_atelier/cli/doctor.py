"""`dsh-atelier doctor`"""

import argparse
import json

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.paths import Home
from dsh_atelier.launcher.doctor import examine


def report(arguments: argparse.Namespace) -> None:
    findings = examine(Home.locate())
    if arguments.json:
        print(json.dumps([{"name": f.name, "ok": f.ok, "detail": str(f.detail)} for f in findings]))
    else:
        for finding in findings:
            print(f"{'ok' if finding.ok else 'FAIL':6}{finding.name:9}{finding.detail}")
    if failed := [finding.name for finding in findings if not finding.ok]:
        raise AtelierError(f"Needs attention: {', '.join(failed)}.", f"需要处理：{'、'.join(failed)}。")
