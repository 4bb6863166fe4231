package prose

import (
	"cmp"
	"strings"
)

// Compare orders text as people count, whatever its case: "rank 9" before "rank 10", "900 rows"
// before "1,000 rows", and "1.25B" before "1.5B". A bare 3.10 may be a version, and comes after 3.9.
// The theme's figure/cells.ts sorts a table's cells likewise.
func Compare(a, b string) int {
	for restA, restB := a, b; restA != "" || restB != ""; {
		if restA == "" || restB == "" {
			return cmp.Compare(len(restA), len(restB))
		}
		order := cmp.Compare(lower(restA[0]), lower(restB[0]))
		if isDigit(restA, 0) && isDigit(restB, 0) {
			var x, y number
			isPart := strings.HasSuffix(a[:len(a)-len(restA)], ".") // of a version or an address
			x, restA = cutNumber(restA, isPart)
			y, restB = cutNumber(restB, isPart)
			order = cmp.Or(cmp.Compare(len(x.whole), len(y.whole)), strings.Compare(x.whole, y.whole), strings.Compare(x.fraction, y.fraction))
		} else {
			restA, restB = restA[1:], restB[1:]
		}
		if order != 0 {
			return order
		}
	}
	return strings.Compare(a, b)
}

// A number is its digits, without zeros that lead or trail.
type number struct{ whole, fraction string }

func cutNumber(text string, isPart bool) (n number, rest string) {
	end := digitsEnd(text, 0)
	for grouped := end <= 3; grouped && strings.HasPrefix(text[end:], ",") && digitsEnd(text, end+1) == end+4; {
		end += 4
	}
	n.whole, rest = strings.TrimLeft(strings.ReplaceAll(text[:end], ",", ""), "0"), text[end:]
	if end = digitsEnd(rest, 1); !isPart && strings.HasPrefix(rest, ".") && end > 1 {
		after := strings.TrimPrefix(rest[end:], " ")
		hasUnit := after != "" && (lower(after[0])-'a' < 26 || after[0] == '%' || after[0] >= 0x80)
		if hasUnit || n.whole == "" && !strings.HasPrefix(rest[end:], ".") {
			n.fraction, rest = strings.TrimRight(rest[1:end], "0"), rest[end:]
		}
	}
	return n, rest
}

func digitsEnd(text string, from int) int {
	for isDigit(text, from) {
		from++
	}
	return from
}

func isDigit(text string, at int) bool { return at < len(text) && '0' <= text[at] && text[at] <= '9' }

func lower(letter byte) byte {
	if 'A' <= letter && letter <= 'Z' {
		return letter + 'a' - 'A'
	}
	return letter
}
