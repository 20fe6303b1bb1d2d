"""Writes docs/parameters.md from the methods' declarations: `python -m docs.write_parameters`."""

from pathlib import Path

from core import methods

PAGE = Path(__file__).with_name("parameters.md")


def page() -> str:
    lines = [
        "# Parameters",
        "",
        "Each is a keyword of `splitwood.fit`, a control on the method's page, and `method.name=JSON` in its address.",
        "`python -m docs.write_parameters` writes this page from the declarations in `core/methods`.",
    ]
    for method in map(methods.get, methods.NAMES):
        lines += ["", f"## {method.title} (`{method.name}`)", ""]
        lines += ["| name | on the page | default | allowed | meaning |", "| --- | --- | --- | --- | --- |"]
        for param in method.params:
            default = f"`{param.default!r}`"
            if param.default is None:
                default += f" ({param.choices[None].lower()})"
            meaning = param.help + (f" For {param.task} only." if param.task else "")
            lines.append(f"| `{param.name}` | {param.label} | {default} | {param.allowed()} | {meaning} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
