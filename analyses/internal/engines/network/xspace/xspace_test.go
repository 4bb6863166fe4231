package xspace

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/klauspost/compress/gzip"
	"google.golang.org/protobuf/encoding/protowire"

	model "github.com/shardbook/shardbook/analyses/network"
	"github.com/shardbook/shardbook/analyses/synthetic/trace"
)

func numberField(field protowire.Number, value int64) string {
	return string(protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), uint64(value)))
}

func nested(field protowire.Number, parts ...string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, field, protowire.BytesType), strings.Join(parts, "")))
}

func entry(field protowire.Number, id int64, parts ...string) string {
	return nested(field, numberField(1, id), nested(2, parts...))
}

// statID makes ids of one, two and three bytes.
func statID(which int) int64 { return int64(which * which * which * 50) }

func statOf(field protowire.Number, which int, value string) string {
	return nested(field, numberField(1, statID(which)), value)
}

func statTable() (entries string) {
	for which, name := range statNames {
		entries += entry(5, statID(which), nested(2, name))
	}
	return entries
}

func planeOf(name string, parts ...string) string {
	return nested(1, nested(2, name), strings.Join(parts, ""), statTable())
}

// hostStats describes 1000 bytes from 1-2 to 3-4 in 5 µs, leaving out some stats.
func hostStats(field protowire.Number, without ...int) (stats string) {
	for which, value := range []int64{1, 2, 3, 4, 5, 1000} {
		if !slices.Contains(without, which) {
			stats += statOf(field, which, numberField(protowire.Number(3+which%2), value))
		}
	}
	return stats
}

var (
	receiveType = entry(4, 7, nested(2, hostReceive))
	atTenMicros = numberField(1, 7) + numberField(2, 10_000_999)
	usual       = model.Transfer{Start: 5000, Latency: 5 * time.Microsecond, Bytes: 1000, Src: "1-2", Dst: "3-4"}
)

type seekable struct{ *strings.Reader }

func (seekable) Close() error { return nil }

// read checks that a stream which cannot seek, and trickles, gives the same as a file.
func read(t *testing.T, content string) (*Profile, error) {
	t.Helper()
	profile, err := Read(func() (io.ReadCloser, error) { return seekable{strings.NewReader(content)}, nil })
	streamed, streamErr := Read(func() (io.ReadCloser, error) {
		return io.NopCloser(iotest.OneByteReader(strings.NewReader(content))), nil
	})
	if (err == nil) != (streamErr == nil) || err == nil && (!slices.Equal(transfers(profile), transfers(streamed)) || profile.Skipped != streamed.Skipped) {
		t.Fatalf("a file and a stream differ: %v, %v", err, streamErr)
	}
	return profile, err
}

func transfers(p *Profile) []model.Transfer {
	return slices.AppendSeq(slices.Collect(p.Host.All()), p.Megascale.All())
}

func with(change func(*model.Transfer)) []model.Transfer {
	transfer := usual
	change(&transfer)
	return []model.Transfer{transfer}
}

func TestHostLayout(t *testing.T) {
	event := nested(4, atTenMicros, hostStats(4))
	unknown := numberField(90, -1) + nested(91, "text") + "\xe1\x0512345678" + "\xed\x051234"
	clock := planeOf(environmentPlane, statOf(6, profileStartTime, numberField(3, 2e18)))
	for name, c := range map[string]struct {
		file    string
		want    []model.Transfer
		skipped int
	}{
		"plain": {file: planeOf(hostPlane, nested(3, event), receiveType), want: []model.Transfer{usual}},
		"unknown fields": {
			file: unknown + planeOf(hostPlane, unknown, nested(3, unknown, nested(4, unknown, atTenMicros, hostStats(4))), receiveType),
			want: []model.Transfer{usual},
		},
		"fields in any order": {
			file: nested(1, statTable(), receiveType, nested(3, nested(4, hostStats(4), atTenMicros), numberField(3, 100)), nested(2, hostPlane)),
			want: with(func(t *model.Transfer) { t.Start += 100 }),
		},
		"defaults lie under the event's own stats": {
			file: planeOf(hostPlane, nested(3, nested(4, atTenMicros, statOf(4, payloadBytes, numberField(4, 0)))), entry(4, 7, hostStats(5), nested(2, hostReceive))),
			want: with(func(t *model.Transfer) { t.Bytes = 0 }),
		},
		"relative clock": {
			file: planeOf(hostPlane, nested(3, event), receiveType) + clock,
			want: with(func(t *model.Transfer) { t.Start += 2e18 }),
		},
		"wall clock": {
			file: clock + planeOf(hostPlane, nested(3, numberField(3, 1e18), event), receiveType),
			want: with(func(t *model.Transfer) { t.Start += 1e18 }),
		},
		"another plane": {file: planeOf("/device:TPU:0", nested(3, event), receiveType) + planeOf(hostPlane, nested(3, event))},
		"incomplete events": {
			file: planeOf(hostPlane, receiveType, nested(3, event,
				nested(4, atTenMicros, hostStats(4, sourceDevice)),
				nested(4, atTenMicros, hostStats(4, durationUS), statOf(4, durationUS, numberField(4, -5))),
				nested(4, atTenMicros, hostStats(4, payloadBytes), statOf(4, payloadBytes, nested(5, "many"))),
				nested(4, numberField(1, 7), numberField(5, 3), hostStats(4)))),
			want: []model.Transfer{usual}, skipped: 4,
		},
	} {
		profile, err := read(t, c.file)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := transfers(profile); !slices.Equal(got, c.want) || profile.Skipped != c.skipped {
			t.Errorf("%s: got %v and skipped %d, want %v and %d", name, got, profile.Skipped, c.want, c.skipped)
		}
	}
}

const twoBuffers = "sizes: s100001->200001d|$c0=1000, s3->4d|$c12=8"

func newerFile(eventType, sizes string) string {
	event := nested(4, atTenMicros, numberField(3, 2_000_000), statOf(4, transportLatencyUS, numberField(3, 5)), statOf(4, bufferSizes, sizes))
	return planeOf(megascalePlane, nested(3, event), entry(4, 7, eventType), entry(5, 9, nested(2, twoBuffers)))
}

func TestIDsAndNumbersOfEveryLength(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	below := func(bits int) int64 { return random.Int64N(1 << random.IntN(bits+1)) }
	for range 500 {
		firstID := 1 + below(15)
		values := []int64{below(62), below(8), below(8), below(8), below(30), below(62)}
		var names, stats string
		for which, value := range values {
			id := numberField(1, firstID+int64(which))
			names += entry(5, firstID+int64(which), nested(2, statNames[which]))
			stats += nested(4, id, numberField(protowire.Number(3+random.IntN(2)), value))
			unused := []string{numberField(4, below(62)), numberField(4, -1), nested(5, strings.Repeat("x", int(below(8)))), ""}
			stats += nested(4, numberField(1, firstID+6+below(15)), unused[random.IntN(len(unused))])
		}
		endNS := below(52)
		profile, err := read(t, nested(1, nested(2, hostPlane), nested(3, nested(4, numberField(1, 7), numberField(2, endNS*1000), stats)), receiveType, names))
		if err != nil {
			t.Fatal(err)
		}
		want := model.Transfer{
			Start: endNS - values[durationUS]*1000, Latency: time.Duration(values[durationUS]) * time.Microsecond, Bytes: values[payloadBytes],
			Src: fmt.Sprint(values[0], "-", values[1]), Dst: fmt.Sprint(values[2], "-", values[3]),
		}
		if got := transfers(profile); !slices.Equal(got, []model.Transfer{want}) {
			t.Fatalf("with ids from %d, got %v, want %v", firstID, got, want)
		}
	}
}

func TestNewerLayout(t *testing.T) {
	var zipped bytes.Buffer
	zip := gzip.NewWriter(&zipped)
	if _, err := io.WriteString(zip, twoBuffers); err != nil || zip.Close() != nil {
		t.Fatal("cannot compress")
	}
	both := []model.Transfer{
		{Start: 7000, Latency: 5 * time.Microsecond, Bytes: 1000, Src: "100001", Dst: "200001"},
		{Start: 7000, Latency: 5 * time.Microsecond, Bytes: 8, Src: "3", Dst: "4"},
	}
	named := nested(2, megascaleReceive)
	for name, c := range map[string]struct {
		file    string
		want    []model.Transfer
		skipped int
	}{
		"string":             {file: newerFile(named, nested(5, twoBuffers)), want: both},
		"reference":          {file: newerFile(named, numberField(7, 9)), want: both},
		"gzipped":            {file: newerFile(named, nested(8, zipped.String())), want: both},
		"display name":       {file: newerFile(nested(2, "a.1")+nested(4, megascaleReceive), numberField(7, 9)), want: both},
		"other display name": {file: newerFile(named+nested(4, "NetworkSend END"), numberField(7, 9))},
		"no buffers":         {file: newerFile(named, nested(5, "$c0=1000")), skipped: 1},
	} {
		profile, err := read(t, c.file)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := slices.Collect(profile.Megascale.All()); !slices.Equal(got, c.want) || profile.Skipped != c.skipped {
			t.Errorf("%s: got %v and skipped %d, want %v and %d", name, got, profile.Skipped, c.want, c.skipped)
		}
	}
}

func generated(t testing.TB, options trace.Options) string {
	t.Helper()
	var file strings.Builder
	if err := options.WriteXSpace(&file); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for _, file := range []string{generated(t, trace.Options{Transfers: 2}), planeOf("/device:TPU:0")} {
		for n := 1; n < len(file); n++ {
			if _, err := read(t, file[:n]); err == nil || !strings.Contains(err.Error(), "corrupt at byte") {
				t.Fatalf("the first %d of %d bytes give %v", n, len(file), err)
			}
		}
	}
}

func TestFileSavedAsText(t *testing.T) {
	resaved := string([]rune(generated(t, trace.Options{Transfers: 20})))
	if _, err := read(t, resaved); err == nil || !strings.Contains(err.Error(), "saved again as text") {
		t.Errorf("got %v", err)
	}
}

func TestFileLargerThanTheBuffer(t *testing.T) {
	profile, err := read(t, nested(1, nested(2, "other"), nested(3, strings.Repeat("x", 2*bufferSize)))+generated(t, trace.Options{Transfers: 4000, Filler: 1}))
	if err != nil || profile.Host.Len() != 4000 || !slices.Equal(profile.Planes, []string{"other", hostPlane}) {
		t.Errorf("got %+v, %v", profile.Planes, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(generated(f, trace.Options{Transfers: 3, Filler: 1}))
	f.Add(newerFile(nested(2, megascaleReceive), nested(5, twoBuffers)))
	f.Fuzz(func(t *testing.T, content string) {
		Begins([]byte(content))
		if _, err := read(t, content); err != nil && !strings.Contains(err.Error(), "at byte") {
			t.Errorf("no place in %q", err)
		}
	})
}

func TestARefusedTransferNamesItsEventHoweverManyFollow(t *testing.T) {
	good := nested(4, atTenMicros, hostStats(4))
	bad := nested(4, atTenMicros, hostStats(4, durationUS), statOf(4, durationUS, numberField(4, 1<<60)))
	for _, following := range []int{0, 50_000} {
		file := planeOf(hostPlane, nested(3, good, bad, strings.Repeat(good, following)), receiveType)
		_, err := Read(func() (io.ReadCloser, error) { return seekable{strings.NewReader(file)}, nil })
		const tagAndLength = 2
		want := "the event at byte " + strconv.Itoa(strings.Index(file, bad)+tagAndLength) + ": the latency is more than 30 years"
		if err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEveryPartAndAnEventLargerThanTheBufferAreRead(t *testing.T) {
	good, untimed := nested(4, atTenMicros, hostStats(4)), nested(4, atTenMicros, hostStats(4, durationUS))
	huge := nested(4, atTenMicros, nested(9, strings.Repeat("x", 2*bufferSize)), hostStats(4))
	each := 3 * bufferSize / len(good+untimed) / 2
	many := strings.Repeat(good+untimed, each)
	profile, err := read(t, planeOf(hostPlane, nested(3, many, huge, many), nested(3, huge), receiveType))
	if err != nil {
		t.Fatal(err)
	}
	if all := transfers(profile); len(all) != 2*each+2 || profile.Skipped != 2*each || len(slices.Compact(all)) != 1 {
		t.Errorf("got %d transfers and %d skipped, want %d equal ones and %d", len(all), profile.Skipped, 2*each+2, 2*each)
	}
}
