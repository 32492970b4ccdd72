//! The files that tools leave beside a program or a problem.

use super::extension;

const SYSTEM_NAMES: &[&str] = &["__macosx", "thumbs.db", "desktop.ini"];

const TOOL_FOLDERS: &[&str] = &[
    "build",
    "cmakefiles",
    "debug",
    "dist",
    "gradle",
    "nbproject",
    "node_modules",
    "obj",
    "out",
    "release",
    "site-packages",
    "target",
    "venv",
    "x64",
];
const TOOL_FOLDER_EXTENSIONS: &[&str] = &["dsym", "xcodeproj", "xcworkspace"];
const TOOL_FILE_EXTENSIONS: &[&str] = &["bak", "gch", "ilk", "iml", "o", "obj", "pch", "pdb"];

/// Files that no build reads, however large they are.
const DOCUMENT_EXTENSIONS: &[&str] = &[
    "bmp", "doc", "docx", "gif", "heic", "jpeg", "jpg", "mkv", "mov", "mp4", "odt", "pages", "pdf",
    "png", "ppt", "pptx", "rtf", "webm", "xls", "xlsx",
];

/// Whether the operating system hides this file or folder, or made it.
pub(super) fn is_system(name: &str) -> bool {
    name.starts_with('.') || SYSTEM_NAMES.contains(&name.to_lowercase().as_str())
}

/// Whether an editor or an interpreter left this behind, as they also do among a problem's files.
pub(crate) fn is_leftover(name: &str) -> bool {
    name.ends_with('~') || name == "__pycache__" || name.starts_with('#') && name.ends_with('#')
}

/// Whether an IDE, an editor or a build made this file or folder.
pub(super) fn is_from_tool(name: &str, is_folder: bool) -> bool {
    let name = name.to_lowercase();
    let extension = extension(&name);
    if is_leftover(&name) {
        true
    } else if is_folder {
        TOOL_FOLDERS.contains(&name.as_str())
            || TOOL_FOLDER_EXTENSIONS.contains(&extension.as_str())
            || name.starts_with("cmake-build-")
    } else {
        TOOL_FILE_EXTENSIONS.contains(&extension.as_str())
            || name.starts_with("tempcoderunnerfile.")
    }
}

/// Whether this is a report, a picture or a video.
pub(crate) fn is_document(name: &str) -> bool {
    DOCUMENT_EXTENSIONS.contains(&extension(name).as_str())
}
