use crate::request::Request;

/// What came of showing a dialog for one frame.
#[derive(Default)]
pub struct DialogResponse {
    pub closes: bool,
    pub request: Option<Request>,
}

impl DialogResponse {
    pub fn closing() -> Self {
        Self { closes: true, request: None }
    }

    pub fn closing_if(closes: bool) -> Self {
        Self { closes, request: None }
    }

    pub fn closing_with(request: Request) -> Self {
        Self { closes: true, request: Some(request) }
    }
}
