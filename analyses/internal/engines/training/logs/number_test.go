package logs

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestNumbersAreReadExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := []string{"0.00000000000000000000", "-0.0000000000000000001", "9007199254740993.0", "4503599627370497.5", "18446744073709551616", "1.0000000000000000000000001"}
	for range 30_000 {
		value := random.NormFloat64() * math.Pow10(random.IntN(30)-18)
		texts = append(texts, strconv.FormatFloat(value, "efg"[random.IntN(3)], random.IntN(23)-1, 64))
	}
	for _, text := range texts {
		want, _ := strconv.ParseFloat(text, 64)
		if got, length := number([]byte(text + ", 'epoch'")); got != want || length != len(text) {
			t.Fatalf("%s is read as %v, of %d bytes", text, got, length)
		}
	}
}

func TestTheSieveFindsEveryMarkAnywhere(t *testing.T) {
	var parsers []*parser
	for _, d := range dialects {
		parsers = append(parsers, &parser{dialect: d})
	}
	s := sieveOf(parsers)
	for _, p := range s.probes {
		for before := range 2 * stride {
			line := []byte(strings.Repeat("x", before) + p.mark)
			if s.find(line)&p.bit == 0 || s.find(line[:len(line)-1])&p.bit != 0 {
				t.Errorf("%q is missed after %d bytes, or found without its end", p.mark, before)
			}
		}
	}
}
