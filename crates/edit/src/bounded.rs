//! Lists that stop growing at their limit, so that refusing a huge recipe takes little memory.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, SeqAccess, Visitor};

/// Reads a list of at most `limit` things, which its messages call `what`.
pub fn at_most<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    limit: usize,
    what: &'static str,
    input: D,
) -> Result<Vec<T>, D::Error> {
    input.deserialize_seq(Bounded { limit, what, items: PhantomData })
}

struct Bounded<T> {
    limit: usize,
    what: &'static str,
    items: PhantomData<T>,
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Bounded<T> {
    type Value = Vec<T>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "a list of {}", self.what)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
        let Self { limit, what, .. } = self;
        let mut items = Vec::new();
        while items.len() < limit {
            let Some(item) = list.next_element()? else { return Ok(items) };
            items.push(item);
        }
        let mut count = limit;
        while list.next_element::<IgnoredAny>()?.is_some() {
            count += 1;
        }
        if count == limit {
            return Ok(items);
        }
        Err(A::Error::custom(format!(
            "there are {count} {what}, and the limit is {limit}, in the list that ends"
        )))
    }
}
