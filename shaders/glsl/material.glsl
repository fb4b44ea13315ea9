// From levels to colour and extinction. With ISO, levels from 0 up are solid; otherwise a
// level is a bin of a table whose first row holds the transfer function and whose second holds its
// running integral.

layout(binding = 5) uniform sampler2D transfer_table;
uniform vec2 clear_ranges[MAX_CLEAR_RANGES]; // levels with no opacity, widest first
uniform int clear_range_count;

bool is_within(vec2 range, vec2 outer) {
    return range.x >= outer.x && range.y <= outer.y;
}

// The extinction per millimetre in alpha, and the colour times that in rgb.
vec4 extinction_at(float level) {
    return textureLod(transfer_table, vec2((level + 0.5) / TABLE_BINS, 0.25), 0.0);
}

// The integral of extinction_at up to a level.
vec4 extinction_integral(float level) {
    float edge = clamp(level, -0.5, TABLE_BINS - 1.5);
    vec4 sum = textureLod(transfer_table, vec2((edge + 1.0) / TABLE_BINS, 0.75), 0.0);
    // The function keeps its end values beyond the table.
    if (level != edge) sum += (level - edge) * extinction_at(edge);
    return sum;
}

// The mean extinction between two samples, so that no thin shell falls between them (Engel, Kraus
// and Ertl, 2001, with an integral in place of their 2D table).
vec4 mean_extinction(float from, float to) {
    vec2 range = vec2(min(from, to), max(from, to));
#ifdef FLOAT_SCAN
    if (range.x == MISSING) return range.y == MISSING ? vec4(0.0) : 0.5 * extinction_at(range.y);
#endif
    if (is_within(range, clear_ranges[0]) || is_within(range, clear_ranges[1])) return vec4(0.0);
    // Over a few bins the integral would lose precision, and the middle value is close enough.
    if (range.y - range.x < 4.0) return extinction_at(0.5 * (from + to));
    return max((extinction_integral(to) - extinction_integral(from)) / (to - from), 0.0);
}
