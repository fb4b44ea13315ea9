use crate::Region;

const WORDS: usize = (u16::MAX as usize + 1) / 32;

/// One bit for each label, so that any rule about labels alone costs one look-up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LabelSet(Vec<u32>);

impl LabelSet {
    /// The labels in a region, if it is made of labels only.
    pub fn of(region: &Region) -> Option<Self> {
        match region {
            Region::Label(label) => Some(Self::of_labels(&[*label])),
            Region::Labels(labels) => Some(Self::of_labels(labels)),
            Region::Not(inner) => Some(Self(Self::of(inner)?.0.iter().map(|word| !word).collect())),
            Region::And(parts) => Self::fold(parts, |a, b| a & b),
            Region::Or(parts) => Self::fold(parts, |a, b| a | b),
            _ => None,
        }
    }

    pub fn of_labels(labels: &[u16]) -> Self {
        let mut words = vec![0; WORDS];
        for label in labels {
            words[usize::from(label / 32)] |= 1 << (label % 32);
        }
        Self(words)
    }

    fn fold(parts: &[Region], join: fn(u32, u32) -> u32) -> Option<Self> {
        let (first, rest) = parts.split_first()?;
        rest.iter().try_fold(Self::of(first)?, |set, part| Some(set.joined(&Self::of(part)?, join)))
    }

    fn joined(&self, other: &Self, join: fn(u32, u32) -> u32) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(&a, &b)| join(a, b)).collect())
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.joined(other, |a, b| a & b)
    }

    #[inline]
    pub fn contains(&self, label: u16) -> bool {
        self.0[usize::from(label / 32)] >> (label % 32) & 1 == 1
    }

    pub fn words(&self) -> &[u32] {
        &self.0
    }
}
