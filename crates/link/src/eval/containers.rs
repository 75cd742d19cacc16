//! What comes out of containers, iterators and promises.

use codeweft_facts::{Expr, Literal, Space};

use super::{Eval, Site, Ty};

impl<'a> Eval<'a> {
    pub(crate) fn array(&mut self, item: Ty<'a>) -> Ty<'a> {
        match self.traits.array {
            "" => Ty::Array(self.alloc(item)),
            class => self.builtin_instance(class, &[item]),
        }
    }

    pub(crate) fn sequence(&mut self, item: Ty<'a>) -> Ty<'a> {
        self.array(if matches!(item, Ty::Null) { Ty::Unknown } else { item })
    }

    pub(crate) fn dictionary(&mut self, key: Ty<'a>, value: Ty<'a>) -> Ty<'a> {
        match self.traits.dictionary {
            "" => Ty::Map(self.alloc([key, value])),
            class => self.builtin_instance(class, &[key, value]),
        }
    }

    pub(super) fn tuple_instance(&mut self, items: &[Ty<'a>]) -> Ty<'a> {
        let item = self.union(items);
        self.builtin_instance(self.traits.tuple, &[item])
    }

    /// Asks a question of each alternative of a container, once it is plain what that is.
    fn of_container(
        &mut self,
        ty: Ty<'a>,
        answer: &impl Fn(&mut Self, Ty<'a>) -> Ty<'a>,
    ) -> Ty<'a> {
        self.step(Ty::Unknown, |eval| match eval.underlying(ty).pointee() {
            Ty::Unknown | Ty::Null => Ty::Unknown,
            Ty::Union(options) => eval.union_of(options, |eval, it| eval.of_container(it, answer)),
            foreign @ Ty::Foreign(..) => eval.out_of_library(foreign, &[]),
            plain => answer(eval, plain).or_else(|| match eval.upper_bound(plain) {
                Ty::Both(parts) => eval.of_container(parts[0], answer),
                bound if matches!(plain, Ty::Param(_)) => eval.of_container(bound, answer),
                _ => match eval.rules.deref(eval, plain) {
                    Some(target) => eval.of_container(target, answer),
                    None => Ty::Unknown,
                },
            }),
        })
    }

    /// What a loop over a value yields.
    pub(crate) fn element(&mut self, ty: Ty<'a>) -> Ty<'a> {
        self.of_container(ty, &|eval, ty| match ty {
            Ty::Array(&item) | Ty::Map(&[_, item]) => item,
            Ty::Tuple(items) => eval.union(items),
            Ty::Lambda(..) | Ty::Function(_) => eval.yielded(ty, 1).or_else(|| eval.yielded(ty, 0)),
            _ => {
                eval.rules.element(eval, ty).or_else(|| eval.argument_as(ty, eval.traits.iterables))
            }
        })
    }

    /// The first variable of a loop that has two.
    pub(super) fn key(&mut self, ty: Ty<'a>) -> Ty<'a> {
        self.of_container(ty, &|eval, ty| match ty {
            Ty::Map(&[key, _]) => key,
            Ty::Lambda(..) | Ty::Function(_) => eval.yielded(ty, 0),
            // An index has no members, so only a channel's items can matter.
            Ty::Array(&item) => item,
            _ => Ty::Unknown,
        })
    }

    /// What an iterator function passes to its callback.
    fn yielded(&mut self, iterator: Ty<'a>, position: usize) -> Ty<'a> {
        let callback = self.parameter_of(iterator, 0);
        self.parameter_of(callback, position)
    }

    /// The first type argument of the first of these stub types that `ty` is an instance of.
    pub(crate) fn argument_as(&mut self, ty: Ty<'a>, classes: &[&'static str]) -> Ty<'a> {
        let seen = classes.iter().find_map(|&class| {
            let class = self.builtin(class)?;
            self.as_ancestor(ty, class)
        });
        seen.map_or(Ty::Unknown, |seen| seen.argument(0))
    }

    /// The type of `container[index]`.
    pub(super) fn indexed(&mut self, container: Ty<'a>, index: Option<Site>) -> Ty<'a> {
        let literal = index.and_then(|index| match self.expr(index) {
            Expr::Literal { kind, text } => Some((kind, self.name(index.file, text))),
            _ => None,
        });
        match (literal, container.pointee()) {
            (Some((Literal::Range, _)), _) => return self.rules.sliced(self, container),
            (Some((Literal::Integer, digits)), Ty::Tuple(items)) => {
                if let Some(&item) = digits.text.parse().ok().and_then(|at: usize| items.get(at)) {
                    return item;
                }
            }
            (Some((Literal::String, name)), _) if self.traits.indexes_members => {
                let member = self.member(container, name, Space::VALUE);
                if !member.is_missing() && !member.is_foreign() {
                    return self.value_of(member);
                }
            }
            (_, Ty::Function(_)) => return container,
            _ => {}
        }
        if let (Ty::Pointer(&item), true) = (container, self.traits.indexes_pointers) {
            return item;
        }
        self.item(container)
    }

    fn item(&mut self, container: Ty<'a>) -> Ty<'a> {
        self.of_container(container, &|eval, ty| match ty {
            Ty::Array(&item) | Ty::Map(&[_, item]) => item,
            Ty::Tuple(items) => eval.union(items),
            _ => eval.rules.item(eval, ty),
        })
    }

    /// One part of a value that is taken apart.
    pub(super) fn nth(&mut self, whole: Ty<'a>, position: usize) -> Ty<'a> {
        match whole.pointee() {
            Ty::Tuple(items) => items.get(position).copied().unwrap_or(Ty::Unknown),
            Ty::Union(options) => self.union_of(options, |eval, option| eval.nth(option, position)),
            _ => self.rules.nth(self, whole, position),
        }
    }

    /// The type of `await value`.
    pub(crate) fn awaited(&mut self, ty: Ty<'a>) -> Ty<'a> {
        match ty {
            Ty::Unknown | Ty::Null => ty,
            Ty::Union(options) => self.union_of(options, Self::awaited),
            Ty::Foreign(..) => self.out_of_library(ty, &[]),
            _ => self.step(Ty::Unknown, |eval| eval.rules.awaited(eval, ty)),
        }
    }
}
