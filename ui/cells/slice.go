package cells

// Slice returns the cells of s from left up to right, with their styles.
func Slice(s string, left, right int) string {
	from, to := offset(s, left), offset(s, max(left, right))
	return styles(s[:from]) + s[from:to] + styles(s[to:])
}
