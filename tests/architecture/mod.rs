//! No source file imports one that imports it back, directly or through others.
//!
//! A name counts for the file that defines it, whichever `mod.rs` passes it on.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};

/// Segments, such as `["upstream", "hubid"]`.
type ItemPath = Vec<String>;
type Imports = BTreeMap<ItemPath, BTreeSet<ItemPath>>;

#[test]
fn no_file_imports_one_that_imports_it_back() {
    let mut sources = Crate::default();
    sources.add_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[]);
    let imports = sources.imports();

    assert!(imports.values().flatten().count() > imports.len(), "the imports were not found");
    let rings = rings(&imports);
    assert!(rings.is_empty(), "these modules import each other:\n{}", Vec::from_iter(rings).join("\n"));
}

#[test]
fn a_ring_is_found_behind_a_re_export_and_a_re_export_alone_is_none() {
    let rings_with = |b: &str| {
        let mut sources = Crate::default();
        sources.add(vec![], "mod a; mod b; mod c; pub use a::A as First; pub use b::B;");
        sources.add(vec!["a".into()], "use crate::{B}; pub struct A(B);");
        sources.add(vec!["b".into()], b);
        sources.add(vec!["c".into()], "pub type C = super::First;");
        Vec::from_iter(rings(&sources.imports()))
    };

    assert_eq!(rings_with("pub struct B;"), [""; 0]);
    assert_eq!(rings_with("use super::c::{self}; pub struct B(c::C);"), ["a -> b -> c -> a"]);
}

/// Each file, by the module that it is.
#[derive(Default)]
struct Crate(BTreeMap<ItemPath, Module>);

#[derive(Default)]
struct Module {
    submodules: BTreeSet<String>,
    /// What each `use` brings into scope.
    aliases: BTreeMap<String, ItemPath>,
    /// The paths that its code names.
    used: Vec<ItemPath>,
}

impl Crate {
    fn add_folder(&mut self, folder: &Path, module: &[String]) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_stem().unwrap().to_str().unwrap();
            let own = if matches!(name, "lib" | "mod") { module.into() } else { [module, &[name.into()]].concat() };
            if path.is_dir() {
                self.add_folder(&path, &own);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                self.add(own, &fs::read_to_string(&path).unwrap());
            }
        }
    }

    fn add(&mut self, path: ItemPath, source: &str) {
        let mut module = Module::default();
        module.visit_file(&syn::parse_file(source).unwrap());
        self.0.insert(path, module);
    }

    fn imports(&self) -> Imports {
        let of = |(file, module): (&ItemPath, &Module)| {
            let definers = module.used.iter().filter_map(|path| self.definer(file, path));
            (file.clone(), definers.filter(|definer| definer != file).collect())
        };
        self.0.iter().map(of).collect()
    }

    /// The module that defines what `path` names in `scope`. A path to a module imports nothing yet.
    fn definer(&self, scope: &[String], path: &[String]) -> Option<ItemPath> {
        let (first, rest) = path.split_first()?;
        let module = self.0.get(scope)?;
        let child = [scope, &path[..1]].concat();
        match (first.as_str(), module.aliases.get(first)) {
            ("crate", _) => self.definer(&[], rest),
            ("self", _) => self.definer(scope, rest),
            ("super", _) => self.definer(scope.split_last()?.1, rest),
            _ if module.submodules.contains(first) && (!rest.is_empty() || !module.aliases.contains_key(first)) => {
                self.definer(&child, rest)
            }
            // As in `use regex::regex`: the name is another crate's.
            (_, Some(alias)) if alias[0] == *first && !module.submodules.contains(first) => None,
            (_, Some(alias)) => self.definer(scope, &[alias, rest].concat()),
            (_, None) => Some(scope.into()),
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_mod(&mut self, module: &ItemMod) {
        // One that is written in place holds tests.
        if module.content.is_none() {
            self.submodules.insert(module.ident.to_string());
        }
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        for (name, path) in flatten(&item.tree, Vec::new()) {
            if matches!(item.vis, Visibility::Inherited) {
                self.used.push(path.clone());
            }
            self.aliases.insert(name, path);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.used.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }
}

/// Each name that a `use` binds, with its whole path.
fn flatten(tree: &UseTree, prefix: ItemPath) -> Vec<(String, ItemPath)> {
    let joined = |name: &dyn ToString| [&prefix[..], &[name.to_string()]].concat();
    match tree {
        UseTree::Path(path) => flatten(&path.tree, joined(&path.ident)),
        UseTree::Group(group) => group.items.iter().flat_map(|tree| flatten(tree, prefix.clone())).collect(),
        UseTree::Name(name) if name.ident == "self" => vec![(prefix.last().unwrap().clone(), prefix)],
        UseTree::Name(name) => vec![(name.ident.to_string(), joined(&name.ident))],
        UseTree::Rename(rename) => vec![(rename.rename.to_string(), joined(&rename.ident))],
        UseTree::Glob(_) => vec![(format!("{}::*", prefix.join("::")), joined(&"*"))],
    }
}

/// The shortest ring through each module that is on one.
fn rings(imports: &Imports) -> BTreeSet<String> {
    let describe = |mut ring: Vec<&ItemPath>| {
        let first = (0..ring.len()).min_by_key(|&index| ring[index]).unwrap();
        ring.rotate_left(first);
        Vec::from_iter(ring.iter().chain([&ring[0]]).map(|module| module.join("::"))).join(" -> ")
    };
    imports.keys().filter_map(|start| shortest_ring(imports, start)).map(describe).collect()
}

fn shortest_ring<'a>(imports: &'a Imports, start: &'a ItemPath) -> Option<Vec<&'a ItemPath>> {
    let mut seen = BTreeSet::new();
    let mut trails = VecDeque::from([vec![start]]);
    while let Some(trail) = trails.pop_front() {
        let imported = &imports[*trail.last()?];
        if imported.contains(start) {
            return Some(trail);
        }
        trails.extend(imported.iter().filter(|next| seen.insert(*next)).map(|next| [&trail[..], &[next]].concat()));
    }
    None
}
