//! The modules of one crate, read from its sources, and where each name that they use is defined.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree, Visibility};

type Names = Vec<String>;

/// All of them, the root first.
pub struct Modules(pub Vec<Module>);

#[derive(Default)]
pub struct Module {
    pub file: PathBuf,
    pub parent: Option<usize>,
    children: HashMap<String, usize>,
    /// Where each is written, which is elsewhere for the macros that the root exports.
    defined: HashMap<String, usize>,
    imports: HashMap<String, Names>,
    globs: Vec<Names>,
    /// To pass a name on with `pub use` is not to use it.
    used: BTreeSet<Names>,
}

#[derive(Clone, Copy)]
enum Place {
    Module(usize),
    ItemOf(usize),
    OtherCrate,
}

impl Modules {
    /// Unit tests are left out: they may use whatever makes the best test.
    pub fn read(root: &Path) -> Self {
        let mut modules = Self(Vec::new());
        modules.add(None, root, root.parent().unwrap(), &items_of(root));
        modules
    }

    /// Each name that `module` uses, with the module of this crate that defines it.
    pub fn uses(&self, module: usize) -> impl Iterator<Item = (&str, usize)> {
        self.0[module].used.iter().filter_map(move |path| {
            (0..path.len()).find_map(|last| {
                match self.resolve(
                    module,
                    &path[..=last],
                    last + 1 < path.len(),
                    &mut HashSet::new(),
                )? {
                    Place::ItemOf(home) => Some((path[last].as_str(), home)),
                    Place::Module(_) | Place::OtherCrate => None,
                }
            })
        })
    }

    /// The files of its children are in `folder`.
    fn add(&mut self, parent: Option<usize>, file: &Path, folder: &Path, items: &[Item]) -> usize {
        let index = self.0.len();
        self.0.push(Module { file: file.into(), parent, ..Module::default() });
        for item in items {
            let (name, attributes) = heading(item);
            match item {
                _ if attributes.iter().any(is_for_tests) => {}
                Item::Mod(child) => {
                    let name = child.ident.to_string();
                    let child = match &child.content {
                        Some((_, items)) => self.add(Some(index), file, &folder.join(&name), items),
                        None => self.add_file(index, file_of(folder, &name, attributes)),
                    };
                    self.0[index].children.insert(name, child);
                }
                _ => {
                    if attributes.iter().any(|it| it.path().is_ident("macro_export")) {
                        self.0[0].defined.extend(name.clone().map(|name| (name, index)));
                    }
                    self.0[index].defined.extend(name.map(|name| (name, index)));
                    self.0[index].visit_item(item);
                }
            }
        }
        index
    }

    fn add_file(&mut self, parent: usize, file: PathBuf) -> usize {
        let folder = if file.ends_with("mod.rs") {
            file.with_file_name("")
        } else {
            file.with_extension("")
        };
        self.add(Some(parent), &file, &folder, &items_of(&file))
    }

    fn resolve(
        &self,
        mut module: usize,
        path: &[String],
        wants_module: bool,
        open: &mut HashSet<(usize, String, bool)>,
    ) -> Option<Place> {
        for (position, name) in path.iter().enumerate() {
            let wants_module = wants_module || position + 1 < path.len();
            let place = match name.as_str() {
                "crate" => Some(Place::Module(0)),
                "self" => Some(Place::Module(module)),
                "super" => self.0[module].parent.map(Place::Module),
                _ => self.look_up(module, name, wants_module, open),
            };
            match place {
                Some(Place::Module(inner)) => module = inner,
                // The compiler finds it there, so a macro has defined it.
                None if position > 0 => return Some(Place::ItemOf(module)),
                place => return place,
            }
        }
        Some(Place::Module(module))
    }

    fn look_up(
        &self,
        module: usize,
        name: &str,
        wants_module: bool,
        open: &mut HashSet<(usize, String, bool)>,
    ) -> Option<Place> {
        let Module { children, defined, imports, globs, .. } = &self.0[module];
        let child = children.get(name).map(|&child| Place::Module(child));
        if child.is_some() && wants_module {
            return child;
        } else if let Some(&home) = defined.get(name) {
            return Some(Place::ItemOf(home));
        } else if !open.insert((module, name.to_owned(), wants_module)) {
            return None;
        }
        let import = imports.get(name).map(|path| {
            self.resolve(module, path, wants_module, open).unwrap_or(Place::OtherCrate)
        });
        let found = import.or(child).or_else(|| {
            globs.iter().find_map(|glob| match self.resolve(module, glob, true, open)? {
                Place::Module(source) => self.look_up(source, name, wants_module, open),
                Place::ItemOf(_) | Place::OtherCrate => None,
            })
        });
        open.remove(&(module, name.to_owned(), wants_module));
        found
    }
}

impl Module {
    fn import(&mut self, before: &[String], tree: &UseTree, is_used: bool) {
        let path = |last: &syn::Ident| [before, &[last.to_string()]].concat();
        let (name, path) = match tree {
            UseTree::Path(rest) => return self.import(&path(&rest.ident), &rest.tree, is_used),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(before, tree, is_used));
            }
            UseTree::Glob(_) => return self.globs.push(before.to_vec()),
            UseTree::Name(last) if last.ident == "self" => {
                (before.last().unwrap().clone(), path(&last.ident))
            }
            UseTree::Name(last) => (last.ident.to_string(), path(&last.ident)),
            UseTree::Rename(last) => (last.rename.to_string(), path(&last.ident)),
        };
        // A trait is used without being named again.
        self.used.extend(is_used.then(|| path.clone()));
        self.imports.insert(name, path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(&[], &item.tree, matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.used.insert(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    /// The arguments of a macro, in which any word but a field's name may start a path.
    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        let (mut path, mut signs) = (Names::new(), String::new());
        for token in tokens.clone() {
            match token {
                TokenTree::Punct(sign) => {
                    signs.push(sign.as_char());
                    continue;
                }
                TokenTree::Ident(word) if signs == "::" => path.push(word.to_string()),
                TokenTree::Ident(word) if signs != "." => {
                    self.used.insert(std::mem::replace(&mut path, vec![word.to_string()]));
                }
                TokenTree::Group(group) => self.visit_token_stream(&group.stream()),
                TokenTree::Ident(_) | TokenTree::Literal(_) => {}
            }
            signs.clear();
        }
        self.used.insert(path);
    }
}

fn items_of(file: &Path) -> Vec<Item> {
    let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{file:?}: {error}"));
    syn::parse_file(&text).unwrap_or_else(|error| panic!("{file:?}: {error}")).items
}

fn file_of(folder: &Path, name: &str, attributes: &[Attribute]) -> PathBuf {
    let given = attributes.iter().find(|it| it.path().is_ident("path")).map(|attribute| {
        let value = &attribute.meta.require_name_value().unwrap().value;
        let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(path), .. }) = value else {
            panic!("the path of `{name}` is no string");
        };
        folder.join(path.value())
    });
    let flat = Some(folder.join(format!("{name}.rs"))).filter(|file| file.exists());
    given.or(flat).unwrap_or_else(|| folder.join(name).join("mod.rs"))
}

fn is_for_tests(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg")
        && attribute.parse_args::<syn::Ident>().is_ok_and(|word| word == "test")
}

/// The name that `item` defines, and its attributes.
fn heading(item: &Item) -> (Option<String>, &[Attribute]) {
    let (name, attributes) = match item {
        Item::Const(it) => (Some(&it.ident), &it.attrs),
        Item::Enum(it) => (Some(&it.ident), &it.attrs),
        Item::Fn(it) => (Some(&it.sig.ident), &it.attrs),
        Item::Impl(it) => (None, &it.attrs),
        Item::Macro(it) => (it.ident.as_ref(), &it.attrs),
        Item::Mod(it) => (None, &it.attrs),
        Item::Static(it) => (Some(&it.ident), &it.attrs),
        Item::Struct(it) => (Some(&it.ident), &it.attrs),
        Item::Trait(it) => (Some(&it.ident), &it.attrs),
        Item::Type(it) => (Some(&it.ident), &it.attrs),
        Item::Union(it) => (Some(&it.ident), &it.attrs),
        Item::Use(it) => (None, &it.attrs),
        _ => return (None, &[]),
    };
    (name.map(ToString::to_string), attributes)
}
