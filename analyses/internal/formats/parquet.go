//go:build !wasip1

package formats

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/input"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/units"
)

// A parquetColumn writes its values as a CSV file would have them. Without a name it is left out.
type parquetColumn struct {
	name  string
	write func(parquet.Value) string
}

// readParquet flattens structs into columns with dotted names. An error's line is the row's number.
func readParquet(r *reading, content []byte) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // the library panics on some damage
			err = fmt.Errorf("%v", cause)
		}
		if _, isPlaced := errors.AsType[diag.Diagnostic](err); err != nil && !isPlaced {
			err = diag.At(r.Path, 0, "cannot be read as Parquet, and may be cut short or encrypted; write it again (%v)", err)
		}
	}()
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	columns := r.parquetColumns(file)
	if rows := file.NumRows(); rows > tabular.MaxRows || rows*int64(len(columns)) > tabular.MaxCells {
		return diag.At(r.Path, 0, "has %d rows of %d columns; the limits are %d rows and %d cells, so save fewer", rows, len(columns), tabular.MaxRows, tabular.MaxCells)
	}
	rows := parquet.NewReader(file)
	defer rows.Close()
	batch, number, size := make([]parquet.Row, 512), 0, 0
	for err == nil && size <= input.MaxWhole && number <= tabular.MaxRows {
		var n int
		n, err = rows.ReadRows(batch)
		for _, row := range batch[:n] {
			number++
			r.Row(number)
			for _, value := range row {
				if column := columns[value.Column()]; column.name != "" && (number == 1 || !value.IsNull()) {
					text := column.text(value)
					size += len(text)
					r.Text(column.name, text)
				}
			}
		}
	}
	switch {
	case err == nil:
		return diag.At(r.Path, 0, "holds more than %d MB of cells, which is the limit; save fewer rows or columns", input.MaxWhole>>20)
	case errors.Is(err, io.EOF) && int64(number) < file.NumRows():
		return io.ErrUnexpectedEOF
	case errors.Is(err, io.EOF):
		return nil
	}
	return err
}

func (c parquetColumn) text(value parquet.Value) string {
	if value.IsNull() {
		return ""
	}
	return c.write(value)
}

func (r *reading) parquetColumns(file *parquet.File) (columns []parquetColumn) {
	var lists []string
	elements := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(element format.SchemaElement) bool { return !element.Type.Valid })
	for i, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		column := parquetColumn{strings.Join(path, "."), parquetWriter(leaf.Node.Type())}
		if _, isHalf := elements[i].LogicalType.Value.(*format.Float16Type); isHalf { // the library's own types lack it
			column.write = func(v parquet.Value) string { return floatText(halfFloat(v.ByteArray()), 32) }
		}
		if leaf.MaxRepetitionLevel > 0 && (lists == nil || lists[len(lists)-1] != path[0]) {
			lists = append(lists, path[0])
		}
		// pandas saves an index that has no name only because rows were dropped or moved.
		if leaf.MaxRepetitionLevel > 0 || column.name == "__index_level_0__" && leaf.Node.Type().Kind() == parquet.Int64 && !holdsMoments(leaf.Node.Type()) {
			column.name = ""
		}
		columns = append(columns, column)
	}
	if lists != nil {
		r.said.Info("%s: left out %s of lists or maps, which a table cannot hold.", r.Label, units.Count(len(lists), "column"))
	}
	return columns
}

func logicalType(kind parquet.Type) format.LogicalTypeValue {
	if logical := kind.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

func holdsMoments(kind parquet.Type) bool {
	_, is := logicalType(kind).(*format.TimestampType)
	return is
}

func parquetWriter(kind parquet.Type) func(parquet.Value) string {
	moment := func(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }
	switch logical := logicalType(kind).(type) {
	case *format.TimestampType:
		perSecond := int64(time.Second / logical.Unit.Value.Duration())
		return func(v parquet.Value) string {
			return moment(time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond)))
		}
	case *format.DateType:
		return func(v parquet.Value) string { return time.Unix(int64(v.Int32())*86400, 0).UTC().Format(time.DateOnly) }
	case *format.TimeType:
		return func(v parquet.Value) string {
			return time.Time{}.Add(time.Duration(v.Int64()) * logical.Unit.Value.Duration()).Format("15:04:05.999999999")
		}
	case *format.DecimalType:
		return func(v parquet.Value) string { return decimalText(v, int(min(logical.Scale, 100))) }
	case *format.IntType:
		if !logical.IsSigned && logical.BitWidth < 64 {
			return func(v parquet.Value) string { return strconv.FormatUint(uint64(v.Uint32()), 10) }
		} else if !logical.IsSigned {
			return func(v parquet.Value) string { return strconv.FormatUint(v.Uint64(), 10) }
		}
	}
	return func(v parquet.Value) string {
		switch v.Kind() {
		case parquet.Float:
			return floatText(float64(v.Float()), 32)
		case parquet.Double:
			return floatText(v.Double(), 64)
		case parquet.Int96: // Spark's timestamps: nanoseconds, then the Julian day
			const firstOf1970 = 2440588
			parts := v.Int96()
			return moment(time.Unix((int64(parts[2])-firstOf1970)*86400, int64(parts[1])<<32|int64(parts[0])))
		case parquet.ByteArray, parquet.FixedLenByteArray:
			if !utf8.Valid(v.ByteArray()) {
				return "0x" + hex.EncodeToString(v.ByteArray())
			}
		}
		return v.String()
	}
}

// floatText writes whole numbers in full, as long as that is exact.
func floatText(value float64, bits int) string {
	if value == math.Trunc(value) && math.Abs(value) < 1e15 {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return strconv.FormatFloat(value, 'g', -1, bits)
}

func decimalText(v parquet.Value, scale int) string {
	unscaled := big.NewInt(v.Int64())
	switch v.Kind() {
	case parquet.Int32:
		unscaled.SetInt64(int64(v.Int32()))
	case parquet.ByteArray, parquet.FixedLenByteArray: // in two's complement
		digits := v.ByteArray()
		if unscaled.SetBytes(digits); len(digits) > 0 && digits[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
		}
	}
	value, _ := strconv.ParseFloat(unscaled.String()+"e"+strconv.Itoa(-scale), 64) // out of range, it is infinite
	return floatText(value, 64)
}

func halfFloat(littleEndian []byte) float64 {
	bits := int(littleEndian[1])<<8 | int(littleEndian[0])
	sign, exponent, fraction := float64(1-2*(bits>>15)), bits>>10&31, float64(bits&1023)
	switch exponent {
	case 0:
		return sign * math.Ldexp(fraction, -24)
	case 31:
		if fraction != 0 {
			return math.NaN()
		}
		return math.Inf(int(sign))
	}
	return sign * math.Ldexp(1024+fraction, exponent-25)
}
