package logs

import (
	"fmt"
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

// Whatever changes in a line, the layout of the lines before it gives what reading by name gives.
func TestALayoutChangesNoValue(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for d, line := range map[*dialect]string{
		megatron:    " iteration 7/ 9 | samples:   256 | learning rate: 1.50E-04 | mtp_1 loss: 0.0 | lm loss: 2.125000E+00 | loss scale: 1.0 |",
		torchtitan:  "step: 17  loss:  2.12500  memory: 13.38GiB(42.66%)  tps: 3,317  tflops: 1,200.50  mfu: 30.00%",
		maxText:     "completed step: 3, seconds: 5.402, total_weights: 196608, loss: 11.379",
		huggingFace: "{'loss': '2.723', 'learning_rate': '4.868e-05', 'epoch': '0.01981'}",
	} {
		read := func(text []byte, withLayout bool) string {
			p := &parser{dialect: d, builder: newBuilder(d.title, d.own, shortWindow)}
			p.takeSteps([]byte(line), 1, true)
			if p.takeSteps([]byte(line), 2, true); p.layout.length == 0 {
				t.Fatalf("%q has no layout", line)
			}
			if !withLayout {
				p.layout = layout{}
			}
			p.takeSteps(text, 3, true)
			return fmt.Sprint(p.record, p.verdict, p.count, string(p.tail), p.file)
		}
		for range 100 {
			text := []byte(line)
			for at, c := range text {
				if isDigit(c) && random.IntN(3) == 0 || random.IntN(200) == 0 {
					text[at] = "0123456789"[random.IntN(10)]
				}
				if isDigit(c) && random.IntN(100) == 0 {
					text[at] = ":?. K"[random.IntN(5)]
				}
			}
			if got, want := read(text, true), read(text, false); got != want {
				t.Fatalf("%q gives %s, want %s", text, got, want)
			}
		}
	}
}
