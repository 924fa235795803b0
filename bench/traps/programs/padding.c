/* Linked in, it moves the code off the file's first page, as in any program of real size. */
const char padding[20000] = { 1 };
