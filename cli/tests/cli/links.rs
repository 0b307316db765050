//! The links between the pages of the manual lead somewhere.

use std::fs;
use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use tempfile::tempdir;
use walkdir::WalkDir;

use crate::checkout;

fn events(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES)
}

/// The names that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap_or_default();
    let (mut anchors, mut title) = (Vec::new(), String::new());
    for event in events(&text) {
        match event {
            Event::Start(Tag::Heading { .. }) => title.clear(),
            Event::Text(words) | Event::Code(words) => title += &words.to_lowercase(),
            Event::End(TagEnd::Heading(_)) => {
                title.retain(|it| it.is_alphanumeric() || " -_".contains(it));
                anchors.push(title.replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

fn broken_links(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let links = events(&text).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url),
        _ => None,
    });
    let is_broken = |link: &String| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
        !target.exists() || !(anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor))
    };
    links.map(String::from).filter(|link| !link.contains("://")).filter(is_broken).collect()
}

#[test]
fn a_missing_page_or_heading_is_found() {
    let work = tempdir().unwrap();
    let page = work.path().join("a.md");
    fs::write(&page, "# The `ok` bit\n[.](#the-ok-bit) [.](a.md#the-bit) ![.](b.svg)").unwrap();
    assert_eq!(broken_links(&page), ["a.md#the-bit", "b.svg"]);
}

#[test]
fn every_link_of_the_manual_leads_somewhere() {
    let folders = [("", 1), ("docs", 1), ("examples", 2)];
    let files = folders.map(|(name, depth)| WalkDir::new(checkout().join(name)).max_depth(depth));
    let files = files.into_iter().flatten().map(|entry| entry.unwrap().into_path());
    let pages = Vec::from_iter(files.filter(|file| file.extension().is_some_and(|it| it == "md")));
    assert!(pages.len() > 30);
    for page in pages {
        assert_eq!(broken_links(&page), [""; 0], "in {}", page.display());
    }
}
