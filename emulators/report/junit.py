"""A verdict as a JUnit file: one test case for each check."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from emulators.report.text import escaped
from emulators.report.verdict import Problem


def render(checks: Mapping[str, str], problems: Sequence[Problem]) -> bytes:
    """`checks` has the name of each kind of problem that was looked for."""
    counts = {"tests": str(len(checks)), "failures": str(len({one.kind for one in problems})), "errors": "0"}
    root = Element("testsuites", counts)
    suite = SubElement(root, "testsuite", counts, name="agentemu verify")
    for kind, name in checks.items():
        case = SubElement(suite, "testcase", classname="agentemu", name=name)
        if messages := [escaped(problem.message) for problem in problems if problem.kind == kind]:
            failure = SubElement(case, "failure", type=kind, message=messages[0].partition("\n")[0])
            failure.text = "\n".join(messages)
    indent(root)
    content: bytes = tostring(root, "utf-8", xml_declaration=True)
    return content + b"\n"
