// Puts the overlays over the scan's picture, and the background under both.

layout(binding = 1, rgba8) uniform readonly image2D scan_picture;

void visit(ivec2 pixel) {
    vec4 overlays = enlarged(pixel);
    vec4 colour = overlays + (1.0 - overlays.a) * imageLoad(scan_picture, pixel);
    imageStore(picture, pixel, colour + (1.0 - colour.a) * background);
}
