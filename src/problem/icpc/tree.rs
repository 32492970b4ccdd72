//! The folders and tests under `data/`, before any settings are applied.

use std::collections::BTreeMap;

use crate::problem::place::Place;
use crate::problem::{ProblemError, Test, TestOptions};

pub(super) const LEGACY_SETTINGS: &str = "testdata.yaml";
pub(super) const CURRENT_SETTINGS: &str = "test_group.yaml";

/// A folder of tests.
#[derive(Default)]
pub(super) struct Tree {
    /// Its path under `data/`.
    pub name: String,
    /// Its `testdata.yaml` or `test_group.yaml`.
    pub settings: Option<Place>,
    /// Its tests and the folders that hold any, in judging order.
    pub items: Vec<Item>,
    /// The settings of a secret folder below it that has no tests.
    pub unused_settings: Option<Place>,
}

pub(super) enum Item {
    /// A test, with its own file of settings.
    Test(Box<Test>, Option<Place>),
    Folder(Tree),
}

impl Tree {
    /// The tree of `data/sample` and `data/secret`.
    pub(super) fn read(top: &Place) -> Result<Self, ProblemError> {
        let mut data = Self::default();
        if let Some(folder) = top.get("data") {
            data.settings = settings(&folder);
            for inner in ["sample", "secret"]
                .map(|name| folder.get(name))
                .iter()
                .flatten()
            {
                data.add_folder(Self::read_folder(inner, inner.name())?);
            }
        }
        Ok(data)
    }

    pub(super) fn read_folder(folder: &Place, name: &str) -> Result<Self, ProblemError> {
        let mut tree = Self {
            name: name.to_owned(),
            settings: settings(folder),
            ..Self::default()
        };
        let children = folder.children()?;
        let by_name: BTreeMap<_, _> = children.iter().map(|it| (it.name(), it)).collect();
        let mut members = Vec::new();
        for child in &children {
            match (child.is_folder(), child.name().rsplit_once('.')) {
                (true, Some((_, "files"))) => {}
                (true, _) => members.push((child.name(), child)),
                (false, Some((stem, "in"))) => members.push((stem, child)),
                (false, Some((stem, "ans"))) if !by_name.contains_key(&*format!("{stem}.in")) => {
                    return Err(child.invalid("this answer has no input beside it"));
                }
                (false, _) => {}
            }
        }
        members.sort_by_key(|(stem, _)| *stem);
        for (stem, place) in members {
            let path = format!("{name}/{stem}");
            if place.is_folder() {
                tree.add_folder(Self::read_folder(place, &path)?);
                continue;
            }
            let part = |extension| by_name.get(&*format!("{stem}.{extension}")).copied();
            let test = Test {
                answer: part("ans").map(Place::data).transpose()?,
                files: part("files")
                    .map(Place::files)
                    .transpose()?
                    .unwrap_or_default()
                    .into(),
                hidden: !path.starts_with("sample/"),
                options: part("interaction")
                    .map(Place::data)
                    .transpose()?
                    .map(|log| {
                        let interaction = Some(log);
                        Box::new(TestOptions {
                            interaction,
                            ..TestOptions::default()
                        })
                    }),
                ..Test::new(path, place.data()?)
            };
            tree.items
                .push(Item::Test(Box::new(test), part("yaml").cloned()));
        }
        Ok(tree)
    }

    fn add_folder(&mut self, folder: Self) {
        let is_unused = folder.items.is_empty() && folder.name.starts_with("secret");
        let own = folder.settings.as_ref().filter(|_| is_unused);
        if let Some(file) = own.or(folder.unused_settings.as_ref()) {
            self.unused_settings = Some(file.clone());
        }
        if !folder.items.is_empty() {
            self.items.push(Item::Folder(folder));
        }
    }

    pub(super) fn folders(&self) -> impl Iterator<Item = &Self> {
        self.items.iter().filter_map(|item| match item {
            Item::Folder(folder) => Some(folder),
            Item::Test(..) => None,
        })
    }

    /// Whether any folder has the key `scoring`, by which a draft of the new format gave its points.
    pub(super) fn has_draft_scoring(&self) -> bool {
        let text = self.settings.as_ref().and_then(|file| file.text().ok());
        text.is_some_and(|text| text.lines().any(|line| line.starts_with("scoring:")))
            || self.folders().any(Self::has_draft_scoring)
    }

    /// Whether any folder keeps its settings in a file of this name.
    pub(super) fn uses(&self, name: &str) -> bool {
        self.settings
            .as_ref()
            .is_some_and(|file| file.name() == name)
            || self.folders().any(|folder| folder.uses(name))
    }
}

pub(super) fn settings(folder: &Place) -> Option<Place> {
    folder
        .get(LEGACY_SETTINGS)
        .or_else(|| folder.get(CURRENT_SETTINGS))
}
