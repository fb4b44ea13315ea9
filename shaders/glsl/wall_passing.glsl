// What a ray does at a wall: draws it, and goes on from behind the voxels that the cut has spoilt.

#ifdef WALLS

// How far a ray goes to get one voxel deeper behind a surface. One that grazes it stops short.
float mm_per_depth(Ray ray, vec3 normal) {
    return 1.0 / max(-dot(ray.direction, normal), 0.3 * length(ray.direction));
}

// How far along the ray the latest stride leaves empty space.
float subject_entry_mm(March march, Ray ray) {
    vec2 ends_mm = march.ends_mm.zw;
    if (!is_empty(march.levels.z)) ends_mm = march.ends_mm.yz;
    if (!is_empty(march.levels.y)) ends_mm = march.ends_mm.xy;
    if (!is_empty(march.levels.x)) ends_mm = vec2(march.start_mm, march.ends_mm.x);
    // Halving it makes up for a long step.
    float middle_mm = 0.5 * (ends_mm.x + ends_mm.y);
    bool is_beyond = is_empty(linear_level(point_on(ray, middle_mm)));
    return 0.5 * (middle_mm + (is_beyond ? ends_mm.y : ends_mm.x));
}

// A brush spares hidden voxels. Over a pit that it has dug in a clipped face, interpolation would
// blend them into a thin film. So there the ray starts beyond their reach, and draws no face.
Ray past_film(Ray ray) {
    vec3 normal = normalize(ray.entry_normal * inverse(voxel_from_eye));
    float reach = dot(abs(normal), vec3(1.0));
    float first = voxel_level(ray.origin - 0.5 * reach * normal);
    float second = voxel_level(ray.origin - (0.5 * reach + 1.0) * normal);
    bool is_pit = is_empty(first) && second == first;
    if (!ray.is_clipped || !is_pit || !may_hold_walls(ray.origin, 0.0)) return ray;
    ray.is_clipped = false;
    return shortened(ray, min((reach + SPLINE_REACH) * mm_per_depth(ray, normal), ray.length_mm));
}

// Draws a wall that a ray is about to meet, and returns the ray from where no cleared voxel is
// blended into its samples.
Ray pass_wall(inout Layer layer, inout RayResult result, Ray ray, float near_mm, Wall wall) {
    float voxel_mm = 1.0 / length(ray.direction);
    float depth_mm = mm_per_depth(ray, wall.normal);
    float height = dot(point_on(ray, near_mm) - wall.point, wall.normal);
    ray = shortened(ray, min(near_mm + height * depth_mm, ray.length_mm));
    ray.entry_normal = normalize(wall.normal * voxel_from_eye);

    vec3 on_wall = ray.origin - dot(ray.origin - wall.point, wall.normal) * wall.normal;
    vec4 texel = texel_behind(wall, on_wall);
    vec3 behind = on_wall - (0.6 + wall.fade) * wall.normal;
    if (!wall.is_bare) add_face(layer, result, ray, texel, behind);

    float blended = 0.5 + 0.5 * dot(abs(wall.normal), vec3(1.0));
    float thick_mm = (blended + SPLINE_REACH) * depth_mm;
    add_surface(layer, result, ray, even_surface(texel, thick_mm, behind, ray.entry_normal));
    // It must end up beyond where it found the wall, or it would find the wall again.
    float least_mm = max(-height * depth_mm, 0.0) + 0.5 * voxel_mm;
    return shortened(ray, min(max(thick_mm + wall.fade * depth_mm, least_mm), ray.length_mm));
}

#endif
