"""MkDocs hooks that add to the site what docs/ does not hold: a home page, the API, and MathML."""

import re
from argparse import ArgumentParser
from html import unescape
from pathlib import Path

from latex2mathml.converter import convert
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

from neuropriors.cli.main import COMMANDS

ROOT = Path(__file__).parents[1]

# What public functions return and no module exports, with the members that are public.
RESULTS = {
    "neuropriors": {
        "analysis.forecast.Forecast": ["to_dict", "to_frame", "plot"],
        "analysis.result.Measurement": [
            *["to_dict", "to_frame", "neuron_table"],
            *["plot", "plot_variances", "plot_tuning", "plot_theory"],
        ],
    },
    "neuropriors.metrics": {
        "modularity.Modularity": ["score", "used", "to_frame"],
        "recorded.TuningModularity": ["used", "matrix", "to_frame"],
    },
}
NO_INIT = "merge_init_into_class: false"  # users never construct a result


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the README as the home page, the commands, and each module that interface.md lists."""
    pages = {
        page: re.sub(r'(?<=[("])docs/', "", (ROOT / name).read_text("utf-8"))
        for page, name in [("index.md", "README.md"), ("CHANGELOG.md", "CHANGELOG.md")]
    }
    pages["api/commands.md"] = commands()
    interface = (ROOT / "docs/interface.md").read_text("utf-8")
    for module, names in re.findall(r"^\| `(neuropriors[\w.]*)` \|(.+?)\|", interface, re.M):
        pages[f"api/{module}.md"] = reference(module, re.findall(r"`([A-Za-z]\w*)`", names))
    for path, content in pages.items():
        files.append(File.generated(config, path, content=content))
    files.append(File.generated(config, "CITATION.cff", abs_src_path=str(ROOT / "CITATION.cff")))
    return files


def commands() -> str:
    """A page with each command's `--help`."""
    blocks = ["# Commands"]
    for name, (_, add_arguments) in COMMANDS.items():
        command = ArgumentParser(prog=f"neuropriors {name}")
        add_arguments(command)
        blocks += [f"## {command.prog}", f"```text\n{command.format_help()}```"]
    return "\n\n".join(blocks)


def reference(module: str, names: list[str]) -> str:
    """A page on which mkdocstrings describes these names of a module, and then their results."""
    blocks = [f"# {module}"]
    folder = ROOT / "src" / module.replace(".", "/")
    for name in names:
        # mkdocstrings reads the source, where a submodule hides the function of the same name.
        is_hidden = (folder / f"{name}.py").exists()
        blocks.append(f"::: {module}.{name}.{name}" if is_hidden else f"::: {module}.{name}")
    for path, members in RESULTS.get(module, {}).items():
        blocks.append(f"::: {module}.{path}\n    options: {{members: {members}, {NO_INIT}}}")
    return "\n\n".join(blocks)


def on_page_content(html: str, **_: object) -> str:
    """Turn the TeX that Arithmatex marks into MathML, which a browser shows without a script."""

    def mathml(match: re.Match[str]) -> str:
        return convert(unescape(match[2]), display="block" if match[1] == "div" else "inline")

    return re.sub(r'<(div|span) class="arithmatex">\\.(.*?)\\.</\1>', mathml, html, flags=re.S)
