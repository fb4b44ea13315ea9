// Tells empty space from the subject, whatever the transfer function shows of either.

#ifdef WALLS

uniform vec2 empty_levels; // the least and the greatest
uniform float background_level;
uniform float contrast_levels;
uniform float dense_level;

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
