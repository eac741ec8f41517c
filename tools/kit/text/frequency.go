package text

import "strings"

// byFrequency has the bytes of source code, from rare to common.
const byFrequency = "~^`@?$#%ZQJ!|\\&'<Yj+>KqzWHXUGB*V-9;7[]FD5M83LP6kN4wCOyRIT:ESA\"2{}_vb1g=h/xm.()0pufdcl,oaisn\tr\nte "

// MostFrequent is the highest Frequency.
const MostFrequent = len(byFrequency)

// Frequency ranks a byte by how often source code has it, from 0. A search goes fastest from its rarest.
func Frequency(b byte) int { return strings.IndexByte(byFrequency, b) + 1 }
