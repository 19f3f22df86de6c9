"""The File menu: opening, saving and exporting datasets."""

from curator.gui.commands import (
    adding,
    documents,
    exporting,
    file_drop,
    handover,
    layouts,
    preferences,
    saving,
    sources,
)
from curator.gui.menus import enabled as can
from curator.gui.menus.action import Action, Menu

NEW = Action("new", "New Dataset…", sources.new_dataset)
OPEN = Action("open", "&Open…", file_drop.choose_files, keys="Ctrl+O", icon="open")
OPEN_FOLDER = Action(
    "open.folder", "Open &Folder…", documents.choose_folder, keys="Ctrl+Shift+O", icon="folder"
)
OPEN_URL = Action("open.url", "Open &URL…", documents.choose_url)
OPEN_SAMPLE = Action("open.sample", "Open Sa&mple", documents.open_sample, icon="sample")
OPEN_AGAIN = Action("open.again", "Open Aga&in", documents.reopen, keys="F5", when=can.export)
OPEN_ADD = Action("open.add", "More &Sources…", documents.choose_more, when=can.restructure)
ADD_FILES = Action("add.files", "&Photos or Records…", adding.choose_files, when=can.restructure)
ADD_FOLDER = Action("add.folder", "&Folder or Database…", adding.choose_folder, when=can.restructure)
REMOVE_SOURCE = Action("source.remove", "Remove Source…", sources.remove_source, when=can.remove_source)
LAYOUT = Action("layout", "La&yout…", layouts.edit, keys="Ctrl+Shift+L", when=can.export, icon="layout")
OPEN_LABEL_MAP = Action(
    "open.label_map",
    "Apply &Label Map…",
    layouts.choose_label_map,
    when=can.browse,
    purpose="Read the class names from a file.",
)
OPEN_SCHEMA = Action("open.schema", "Apply .pro&to Schema…", layouts.choose_schema, when=can.export)
SAVE = Action("save", "&Save", saving.save, keys="Ctrl+S", when=can.save, icon="save")
SAVE_AS = Action("save.as", "Save &As…", saving.save_as, keys="Ctrl+Shift+S", when=can.export)
EXPORT = Action(
    "export",
    "&Export…",
    exporting.export,
    keys="Ctrl+Shift+E",
    when=can.queue_exports,
    icon="export",
    purpose="Convert to another format, split, shuffle, shard, resize, cut MTCNN crops, or compute the mean.",
)
EDITS_APPLY = Action("edits.apply", "A&pply Edits File…", handover.choose_edits, when=can.edit)
EDITS_EXPORT = Action("edits.export", "E&xport Edits File…", handover.export_edits, when=can.have_edits)
REVIEW_IMPORT = Action("review.import", "Import Re&view…", handover.choose_review, when=can.restructure)
REVIEW_EXPORT = Action("review.export", "Export Revie&w…", handover.export_review, when=can.export)
SETTINGS = Action("settings", "Settin&gs…", preferences.edit)
WINDOW_NEW = Action("window.new", "&New Window", lambda context: context.shell.new_window(), keys="Ctrl+N")
CLOSE = Action("close", "&Close", documents.close_document, keys="Ctrl+W", when=can.browse)
QUIT = Action("quit", "&Quit", lambda context: context.shell.close_all_windows(), keys="Ctrl+Q")

MENU = Menu(
    "&File",
    [
        NEW,
        OPEN,
        OPEN_FOLDER,
        OPEN_URL,
        OPEN_SAMPLE,
        Menu("Open &Recent", fill=documents.fill_recent),
        OPEN_AGAIN,
        None,
        Menu("A&dd", [ADD_FILES, ADD_FOLDER, OPEN_ADD]),
        REMOVE_SOURCE,
        None,
        LAYOUT,
        OPEN_LABEL_MAP,
        OPEN_SCHEMA,
        None,
        SAVE,
        SAVE_AS,
        EXPORT,
        Menu("&Hand Over", [REVIEW_EXPORT, REVIEW_IMPORT, None, EDITS_EXPORT, EDITS_APPLY]),
        None,
        SETTINGS,
        WINDOW_NEW,
        CLOSE,
        QUIT,
    ],
)
