//! The declarations of a Rust file according to `syn`.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{ForeignItem, Ident, ImplItem, Item, TraitItem, Type};

/// Each as `kind qualified.name line-last`.
pub fn rows(source: &str) -> syn::Result<BTreeSet<String>> {
    let mut items = Items::default();
    items.visit_file(&syn::parse_file(source)?);
    Ok(items.rows)
}

#[derive(Default)]
struct Items {
    /// The kind and name of each declaration that the visit is in.
    scopes: Vec<(&'static str, String)>,
    rows: BTreeSet<String>,
}

/// A kind, a name and where the name is.
type Head = Option<(&'static str, String, Span)>;

fn head(kind: &'static str, name: &Ident) -> Head {
    Some((kind, name.unraw().to_string(), name.span()))
}

/// An `impl` goes by the last name in its type's path, or else by the type as it is written.
fn impl_head(of: &Type) -> Head {
    let last = |path: &syn::Path| head("impl", &path.segments.last()?.ident);
    match of {
        Type::Path(path) => last(&path.path),
        Type::Reference(reference) => impl_head(&reference.elem),
        Type::Ptr(pointer) => impl_head(&pointer.elem),
        Type::TraitObject(object) if object.bounds.len() == 1 => match &object.bounds[0] {
            syn::TypeParamBound::Trait(bound) => last(&bound.path),
            _ => None,
        },
        _ => Some(("impl", of.span().source_text()?, of.span())),
    }
}

impl Items {
    fn record(&mut self, head: Head, whole: &impl Spanned, visit_inside: impl FnOnce(&mut Self)) {
        let Some((kind, name, at)) = head else { return visit_inside(self) };
        let is_member = matches!(self.scopes.last(), Some(("impl" | "trait", _)));
        let kind = if kind == "function" && is_member { "method" } else { kind };
        self.scopes.push((kind, name));
        let names: Vec<&str> = self.scopes.iter().map(|(_, name)| name.as_str()).collect();
        self.rows.insert(format!(
            "{kind} {} {}-{}",
            names.join("."),
            at.start().line,
            whole.span().end().line
        ));
        visit_inside(self);
        self.scopes.pop();
    }

    /// The items that are the arguments of a macro among items, or are in braces within those.
    fn look_into(&mut self, call: &syn::Macro) {
        let among_items =
            matches!(self.scopes.last(), None | Some(("module" | "impl" | "trait", _)));
        if !among_items || self.visit_tokens(call.tokens.clone()) {
            return;
        }
        for token in call.tokens.clone() {
            if let TokenTree::Group(group) = token
                && group.delimiter() == Delimiter::Brace
            {
                self.visit_tokens(group.stream());
            }
        }
    }

    fn visit_tokens(&mut self, tokens: TokenStream) -> bool {
        syn::parse2(tokens).map(|file| self.visit_file(&file)).is_ok()
    }
}

impl Visit<'_> for Items {
    fn visit_item(&mut self, item: &Item) {
        let head = match item {
            Item::Const(item) => head("constant", &item.ident),
            Item::Enum(item) => head("enum", &item.ident),
            Item::Fn(item) => head("function", &item.sig.ident),
            Item::Impl(item) => impl_head(&item.self_ty),
            Item::Macro(syn::ItemMacro { ident: Some(name), .. }) => head("macro", name),
            Item::Macro(item) => return self.look_into(&item.mac),
            Item::Mod(item) => head("module", &item.ident),
            Item::Static(item) => head("variable", &item.ident),
            Item::Struct(item) => head("struct", &item.ident),
            Item::Trait(item) => head("trait", &item.ident),
            Item::Type(item) => head("type", &item.ident),
            Item::Union(item) => head("union", &item.ident),
            // A function with no body, among a macro's items.
            Item::Verbatim(tokens) => syn::parse2::<syn::ForeignItemFn>(tokens.clone())
                .ok()
                .and_then(|item| head("function", &item.sig.ident)),
            _ => None,
        };
        self.record(head, item, |items| visit::visit_item(items, item));
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        let head = match item {
            ImplItem::Const(item) => head("constant", &item.ident),
            ImplItem::Fn(item) => head("function", &item.sig.ident),
            ImplItem::Type(item) => head("type", &item.ident),
            ImplItem::Macro(item) => return self.look_into(&item.mac),
            _ => None,
        };
        self.record(head, item, |items| visit::visit_impl_item(items, item));
    }

    fn visit_trait_item(&mut self, item: &TraitItem) {
        let head = match item {
            TraitItem::Const(item) => head("constant", &item.ident),
            TraitItem::Fn(item) => head("function", &item.sig.ident),
            TraitItem::Type(item) => head("type", &item.ident),
            TraitItem::Macro(item) => return self.look_into(&item.mac),
            _ => None,
        };
        self.record(head, item, |items| visit::visit_trait_item(items, item));
    }

    fn visit_foreign_item(&mut self, item: &ForeignItem) {
        let head = match item {
            ForeignItem::Fn(item) => head("function", &item.sig.ident),
            ForeignItem::Static(item) => head("variable", &item.ident),
            ForeignItem::Type(item) => head("type", &item.ident),
            _ => None,
        };
        self.record(head, item, |_| ());
    }

    fn visit_field(&mut self, field: &syn::Field) {
        let head = field.ident.as_ref().and_then(|name| head("field", name));
        self.record(head, field, |items| visit::visit_field(items, field));
    }

    fn visit_variant(&mut self, variant: &syn::Variant) {
        self.record(head("variant", &variant.ident), variant, |items| {
            visit::visit_variant(items, variant)
        });
    }
}
