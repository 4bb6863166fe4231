package param

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/units"
)

var withMagnitude = regexp.MustCompile(`^\s*(\d+\.?\d*|\.\d+) ?([kKMGBT])(i?)\s*$`)

var powerOfThousand = map[string]int{"k": 1, "K": 1, "M": 2, "G": 3, "B": 3, "T": 4}

// expand reads a count such as "8k" or "15T", and leaves any other value as it is. A number with
// a unit takes no letter, since 80G of memory in GiB is not 80 billion.
func (s *Spec) expand(value any) (any, error) {
	text, _ := value.(string)
	match := withMagnitude.FindStringSubmatch(text)
	if match == nil {
		return value, nil
	}
	if s.Unit != "" && s.Unit != units.Compact && s.Unit != "tokens" {
		return nil, mismatch("a plain number, in "+s.Unit, value)
	}
	power := powerOfThousand[match[2]]
	// Only a number too large for a float64 fails, and its infinity is refused later.
	decimal, _ := strconv.ParseFloat(match[1]+"e"+strconv.Itoa(3*power), 64)
	number, _ := strconv.ParseFloat(match[1], 64)
	binary := math.Ldexp(number, 10*power)
	switch {
	case match[3] == "i" || s.Binary && power <= 2:
		return binary, nil
	case s.Kind == Int && power <= 2 && binary == math.Trunc(binary):
		return nil, fmt.Errorf("is %s, which may mean %s or %s; write one of those", strings.TrimSpace(text), plainNumber(decimal), plainNumber(binary))
	}
	return decimal, nil
}
