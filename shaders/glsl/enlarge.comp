// Spreads a draft of reduced resolution over the picture.

void visit(ivec2 pixel) {
    imageStore(picture, pixel, enlarged(pixel));
}
