package settings

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Set gives the setting the value that text spells. A list is separated by commas.
func (f Field) Set(text string) error {
	if err := parse(f.value, text); err != nil {
		return Errorf("--%s %q: %v", f.Name, text, err)
	}
	return f.check(f.value, false)
}

// Text spells the setting's value as Set reads it.
func (f Field) Text() string { return spell(f.value) }

// Check tests each setting that is set in the struct at ptr, and respells words as their first spelling.
func Check(ptr any) error {
	for _, f := range Fields(ptr) {
		if !f.IsSet() {
			continue
		}
		if err := f.check(f.value, false); err != nil {
			return err
		}
	}
	return nil
}

func parse(v reflect.Value, text string) error {
	if custom, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return custom.UnmarshalText([]byte(text))
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return parse(v.Elem(), text)
	case reflect.Slice:
		items := strings.Split(text, ",")
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		for i, item := range items {
			if err := parse(v.Index(i), strings.TrimSpace(item)); err != nil {
				return err
			}
		}
	case reflect.String:
		v.SetString(text)
	case reflect.Bool:
		on, err := strconv.ParseBool(text)
		if err != nil {
			return Error("that is not true or false")
		}
		v.SetBool(on)
	default:
		number, err := strconv.ParseFloat(text, 64)
		switch {
		case err != nil:
			return Error("that is not a number")
		case v.CanFloat():
			v.SetFloat(number)
		case number != math.Trunc(number) || math.Abs(number) >= 1<<53:
			return Error("that is not a whole number of at most 15 digits")
		default:
			v.SetInt(int64(number))
		}
	}
	return nil
}

func spell(v reflect.Value) string {
	if v.Kind() == reflect.Pointer {
		return spell(v.Elem())
	}
	if custom, ok := v.Interface().(encoding.TextMarshaler); ok {
		text, _ := custom.MarshalText()
		return string(text)
	}
	if v.Kind() != reflect.Slice {
		return fmt.Sprint(v.Interface())
	}
	items := make([]string, v.Len())
	for i := range items {
		items[i] = spell(v.Index(i))
	}
	return strings.Join(items, ",")
}

// check leaves a type that parses itself to check itself.
func (f Field) check(v reflect.Value, zeroAllowed bool) error {
	if _, custom := v.Addr().Interface().(encoding.TextUnmarshaler); custom {
		return nil
	}
	switch {
	case v.Kind() == reflect.Pointer:
		return f.check(v.Elem(), true)
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			if err := f.check(v.Index(i), false); err != nil {
				return err
			}
		}
	case v.Kind() == reflect.String:
		return f.checkWord(v)
	case v.CanInt():
		return f.checkNumber(float64(v.Int()), zeroAllowed)
	case v.CanFloat():
		return f.checkNumber(v.Float(), zeroAllowed)
	}
	return nil
}

func (f Field) checkWord(v reflect.Value) error {
	all := f.spellings()
	for _, spellings := range all {
		if slices.Contains(spellings, strings.ToLower(v.String())) {
			v.SetString(spellings[0])
			return nil
		}
	}
	if all == nil {
		return nil
	}
	return Errorf("--%s %q is not one of %s", f.Name, v.String(), strings.Join(f.Choices(), ", "))
}

func (f Field) checkNumber(number float64, zeroAllowed bool) error {
	largest, noLargest := strconv.ParseFloat(f.tag.Get("max"), 64)
	bound, noBound := strconv.ParseFloat(f.tag.Get("below"), 64)
	var rule string
	switch {
	case math.IsNaN(number) || math.IsInf(number, 0):
		rule = "a finite number"
	case number < 0 && zeroAllowed:
		rule = "0 or more"
	case number <= 0 && !zeroAllowed:
		rule = "above 0"
	case noLargest == nil && number > largest:
		rule = "at most " + f.tag.Get("max")
	case noBound == nil && number >= bound:
		rule = "below " + f.tag.Get("below")
	default:
		return nil
	}
	return Errorf("--%s must be %s, not %s", f.Name, rule, f.Text())
}

// Significant keeps so many digits of a chosen setting, which makes it easy to type again.
func Significant(digits int, value float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // reads whatever FormatFloat writes
	return rounded
}
