// The `main` of a pass that runs one thread for each cell of a box.

layout(local_size_x = 8, local_size_y = 4, local_size_z = 4) in;
uniform ivec3 first_cell;
uniform ivec3 end_cell;

void visit(ivec3 cell);

void main() {
    ivec3 cell = first_cell + ivec3(gl_GlobalInvocationID);
    if (all(lessThan(cell, end_cell))) visit(cell);
}
