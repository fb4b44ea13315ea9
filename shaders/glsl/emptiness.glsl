// Tells empty space from the subject, whatever the transfer function shows of either.

#ifdef EMPTINESS

uniform vec2 empty_levels; // the least and the greatest
uniform float background_level;
uniform float contrast_levels;
uniform vec2 solid_levels; // in CT, where soft tissue and bone begin
uniform vec3 walls_min; // the box outside which nothing has been cut
uniform vec3 walls_end;

bool may_hold_walls(vec3 at, float margin) {
    return all(greaterThan(at + margin, walls_min)) && all(lessThan(at - margin, walls_end));
}

bool is_empty(float level) {
#ifdef FLOAT_SCAN
    if (level == MISSING) return true;
#endif
    return level >= empty_levels.x && level <= empty_levels.y;
}

// How far a level stands out from the background. Padding is below it, and does not.
float substance(float level) {
    float height = level - background_level;
    return height < 0.0 && is_empty(level) ? 0.0 : abs(height);
}

#endif
