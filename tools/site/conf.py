"""Sphinx settings. The checkout is the source folder, so links work as they do on GitHub."""

import base64
import hashlib
import json
import re
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any

from docutils import nodes

from kgtutor.teaching.course import checks_prose

sys.path.insert(0, str(Path(__file__).parent))  # Sphinx does not look for modules beside this file.

from interactive.pages import FRAMES, make_interactive
from interactive.running import Rehearsal, rehearse_all

SECTIONS = {
    "Lessons": ["notebooks/*.ipynb"],
    "Manual": ["docs/*.md", "docs/*/*.md", "*.md"],
    "Data": ["data/*.md", "data/*/README.md"],
}
# Not modules, which a browser refuses to load from a file.
LESSON_SCRIPTS = ["questions.js", "veil.js", "figures.js"]

project = "kgtutor"
html_title = "kgtutor"
root_doc = "README"
include_patterns = [pattern for patterns in SECTIONS.values() for pattern in patterns]
extensions = ["myst_nb", "sphinx-mathjax-offline"]

nb_execution_mode = "off"
nb_merge_streams = True
myst_enable_extensions = ["dollarmath", "amsmath", "strikethrough"]
myst_dmath_double_inline = True
myst_heading_anchors = 4
highlight_language = "text"
# Pygments gives up on odd but harmless snippets, and then shows them plain.
suppress_warnings = ["misc.highlighting_failure"]

html_theme = "furo"
html_static_path = ["static", str(files("kgtutor.teaching") / "lesson.css")]
html_css_files = ["lesson.css", "course.css", "interactive.css"]
html_copy_source = False
html_show_copyright = False

# myst-nb names each figure's file by the SHA-256 of its bytes, and drops its alt text.
alt_texts: dict[str, str] = {}
rehearsals: dict[str, Rehearsal] = {}


def run_lessons(app: Any) -> None:
    lessons = sorted(Path(app.srcdir).glob("notebooks/*.ipynb"))
    rehearsals.update(rehearse_all(lessons, Path(app.outdir, FRAMES)))


def navigation(root: Path) -> str:
    text = ""
    for caption, patterns in SECTIONS.items():
        paths = [path.relative_to(root) for each in patterns for path in sorted(root.glob(each))]
        pages = "\n".join(path.as_posix() for path in paths if path != Path("README.md"))
        text += f"\n\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{pages}\n```\n"
    return text


def prepare_notebook(source: str, lesson: Path) -> str:
    """Make a lesson interactive, point its outputs' links at pages, and collect its alt texts."""
    notebook = json.loads(source)
    make_interactive(notebook, lesson, rehearsals[lesson.stem])
    notebook["cells"] = [cell for cell in notebook["cells"] if not checks_prose(cell)]
    for cell in notebook["cells"]:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if "text/html" in data:  # A report links to notebooks, which are pages here.
                html = "".join(data["text/html"])
                data["text/html"] = re.sub(r'(href="\w+)\.ipynb"', r'\1.html"', html)
            if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
                picture = base64.b64decode("".join(data["image/png"]))
                alt_texts[hashlib.sha256(picture).hexdigest()] = alt
    return json.dumps(notebook)


def prepare_source(app: Any, page: str, source: list[str]) -> None:
    if page == root_doc:
        source[0] += navigation(Path(app.srcdir))
    elif page.startswith("notebooks/"):
        source[0] = prepare_notebook(source[0], Path(app.srcdir, f"{page}.ipynb"))

    # GitHub lists a folder; here a link to one leads to its first page, or is plain text.
    def to_page(link: re.Match[str]) -> str:
        folder = Path(app.srcdir, page).parent / link[2]
        if not folder.is_dir():
            return link[0]
        pages = [*folder.glob("README.md"), *sorted(folder.glob("*.ipynb"))]
        return f"[{link[1]}]({link[2]}/{pages[0].name})" if pages else link[1]

    source[0] = re.sub(r"\[([^][]+)\]\(([\w./-]+?)/?\)", to_page, source[0])


def add_alt_texts(app: Any, document: Any) -> None:
    for image in document.findall(nodes.image):
        if alt := alt_texts.get(Path(image["uri"]).stem):
            image["alt"] = alt


def keep_answers_out_of_search(app: Any, document: Any) -> None:
    for html in document.findall(nodes.raw):
        if re.search('class="site-(help|question)', html.astext()):
            html["classes"].append("no-search")


def add_scripts(app: Any, page: str, *_context: Any) -> None:
    if page.startswith("notebooks/"):
        for script in LESSON_SCRIPTS:
            app.add_js_file(script)


def setup(app: Any) -> None:
    app.connect("builder-inited", run_lessons)
    app.connect("html-page-context", add_scripts)
    app.connect("source-read", prepare_source)
    app.connect("doctree-read", add_alt_texts)
    app.connect("doctree-read", keep_answers_out_of_search)
