/// The built-in transfer-function presets, as the JSON of preset files.
pub const PRESETS: &[&str] = &[
    include_str!("../presets/ct-anatomy.json"),
    include_str!("../presets/ct-bone.json"),
    include_str!("../presets/ct-skin.json"),
    include_str!("../presets/ct-skin-and-bone.json"),
    include_str!("../presets/ct-soft-tissue.json"),
    include_str!("../presets/ct-vessels.json"),
    include_str!("../presets/ct-lung.json"),
    include_str!("../presets/ct-x-ray.json"),
    include_str!("../presets/mr-head.json"),
    include_str!("../presets/mr-brain.json"),
    include_str!("../presets/mr-angiography.json"),
    include_str!("../presets/solid.json"),
    include_str!("../presets/glow.json"),
    include_str!("../presets/signed.json"),
    include_str!("../presets/atlas.json"),
];
