//! The fonts. A letter that the interface's own fonts lack is taken from the system's, or else from
//! a built-in font for Chinese, Japanese and Korean, which servers and containers seldom have.

use std::sync::{Arc, LazyLock, OnceLock};

use egui::epaint::text::{FallbackRequest, FontInsert, FontProvider};
use egui::{FontData, FontDefinitions, FontFamily, Id};
use egui_system_font_provider::SystemFontProvider;
use unicode_script::{Script, UnicodeScript};

static CJK_FONT: &[u8] = include_bytes!("../../fonts/DroidSansFallback.ttf");

pub(super) fn install(ctx: &egui::Context) {
    let missing = Arc::new(MissingScript::default());
    ctx.set_fonts(interface_fonts());
    // egui asks each in turn, until one gives a font that has the letter.
    ctx.set_font_providers(vec![Arc::new(system_font), Arc::new(cjk_font), missing.clone()]);
    ctx.data_mut(|data| data.insert_temp(id(), missing));
}

/// What to tell the user once a letter has shown as a box. It is given only once.
pub fn take_advice(ctx: &egui::Context) -> Option<String> {
    let missing: Arc<MissingScript> = ctx.data(|data| data.get_temp(id()))?;
    let script = *missing.0.get()?;
    ctx.data_mut(|data| data.remove::<Arc<MissingScript>>(id()));
    let package = if script == Script::Han { "fonts-noto-cjk" } else { "fonts-noto-core" };
    Some(format!(
        "Some {} letters show as boxes, because no font on this computer has them. The names \
         themselves are intact. Install a font and start Voxcarve again; on Debian or Ubuntu: \
         apt install fontconfig {package}",
        script.full_name()
    ))
}

fn id() -> Id {
    Id::unique("missing script")
}

/// Listing the system's fonts would slow every launch, so it waits for the first letter that needs
/// one.
fn system_font(request: &FallbackRequest<'_>) -> Option<FontInsert> {
    static PROVIDER: LazyLock<SystemFontProvider> = LazyLock::new(SystemFontProvider::new);
    PROVIDER.font_for(request)
}

fn cjk_font(request: &FallbackRequest<'_>) -> Option<FontInsert> {
    let may_have_it = !request.cluster.is_ascii();
    may_have_it.then(|| FontInsert::new("cjk", FontData::from_static(CJK_FONT), Vec::new()))
}

/// Notes the script of the first letter that no font has.
#[derive(Default)]
struct MissingScript(OnceLock<Script>);

impl FontProvider for MissingScript {
    fn font_for(&self, request: &FallbackRequest<'_>) -> Option<FontInsert> {
        let letter = request.cluster.chars().next().filter(|first| first.is_alphabetic())?;
        self.0.get_or_init(|| letter.script());
        None
    }
}

fn interface_fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::empty();
    for (name, bytes) in
        [("text", epaint_default_fonts::UBUNTU_LIGHT), ("code", epaint_default_fonts::HACK_REGULAR)]
    {
        fonts.font_data.insert(name.to_owned(), FontData::from_static(bytes).into());
    }
    fonts.families.insert(FontFamily::Proportional, vec!["text".to_owned(), "code".to_owned()]);
    fonts.families.insert(FontFamily::Monospace, vec!["code".to_owned(), "text".to_owned()]);
    fonts
}
