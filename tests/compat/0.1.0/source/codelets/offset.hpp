// A header that a codelet finds through its options.
constexpr int offset = 100;
