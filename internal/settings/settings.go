// Package settings turns the fields of a struct into command-line flags, so that a setting's name, help and
// allowed values are each written once.
//
// A field with a help tag is a setting, and its json tag names it. Its type is a bool, a number, a string (named or
// not), an [encoding.TextUnmarshaler], or a pointer to or a slice of one of these. A type that is a [Chooser]
// supplies its own list of names. The other tags are:
//
//	alias:"centers"             other names of the flag
//	oneof:"gd=traingd|adam"     the choices, each with its aliases, for a type that is not a Chooser
//	except:"softmax"            choices of a Chooser that this setting does not take
//	max:"1"  below:"1"          an inclusive or an exclusive upper bound
//	file:"input"                the value is the path of a file that is read, which no output may overwrite
//	loads:"Weights"             the field that holds that file's contents: see [Field.Contents]
//	several:"true"              a string may hold several of the choices: see [SplitNames]
//	list:"true"                 the commas in a string belong to one value, so a search does not split at them
//	zero:"true"                 a plain int for which 0 may be typed, and is stored as [Zero]
//	value:"N"                   the placeholder in the help, and nothing more
//
// The zero value of a field means "choose for me". A plain number must therefore be above 0,
// and a setting for which 0 makes sense is a pointer.
package settings

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Zero stands for a 0 that was asked for, in a plain int whose own 0 leaves the setting open.
const Zero = -1

// Field is one setting of a struct.
type Field struct {
	Name        string
	Aliases     []string
	Help        string
	Placeholder string

	tag   reflect.StructTag
	index []int
	loads string
	value reflect.Value
	// contents is the field that the loads tag names. It is not valid if there is no such tag.
	contents reflect.Value
}

// Fields lists the settings of a struct, including those of embedded structs. Given a pointer, they can be set.
func Fields(of any) []Field {
	owner := reflect.Indirect(reflect.ValueOf(of))
	fields := slices.Clone(declaredFields(owner.Type()))
	for i := range fields {
		f := &fields[i]
		f.value, f.contents = owner.FieldByIndex(f.index), contentsOf(owner, f.loads)
	}
	return fields
}

// declared holds the result of declaredFields for each type, since a command asks for it hundreds of times.
var declared sync.Map

// declaredFields returns the settings of a type, without values.
func declaredFields(owner reflect.Type) []Field {
	if fields, known := declared.Load(owner); known {
		return fields.([]Field)
	}
	var fields []Field
	for _, f := range reflect.VisibleFields(owner) {
		help, isSetting := f.Tag.Lookup("help")
		if !isSetting {
			continue
		}
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		fields = append(fields, Field{
			Name:        name,
			Aliases:     slices.Clip(strings.Fields(f.Tag.Get("alias"))),
			Help:        help,
			Placeholder: f.Tag.Get("value"),
			tag:         f.Tag,
			index:       f.Index,
			loads:       f.Tag.Get("loads"),
		})
	}
	declared.Store(owner, fields)
	return fields
}

// Find returns the setting with that name or alias.
func Find(of any, name string) (Field, bool) {
	for _, f := range Fields(of) {
		if f.Name == name || slices.Contains(f.Aliases, name) {
			return f, true
		}
	}
	return Field{}, false
}

// IsSet reports whether the setting has been given a value.
func (f Field) IsSet() bool { return !f.value.IsZero() || f.hasContents() }

// IsSwitch reports whether the setting is a flag that takes no value. A *bool is one that is chosen
// automatically unless it is given, as --name or --name=false.
func (f Field) IsSwitch() bool {
	return f.value.Kind() == reflect.Bool || f.value.Type() == reflect.TypeFor[*bool]()
}

// IsList reports whether one value of the setting has several items.
func (f Field) IsList() bool { return f.value.Kind() == reflect.Slice || f.tag.Get("list") != "" }

// Details returns the lines that a setting's type adds to its help, if it has a Details method.
func (f Field) Details() []string {
	if detailed, ok := f.value.Interface().(interface{ Details() []string }); ok {
		return detailed.Details()
	}
	return nil
}

// IsNameList reports whether the setting is a list of names, such as columns. Repeating its flag adds to the list.
func (f Field) IsNameList() bool { return f.value.Type() == reflect.TypeFor[[]string]() }

// IsInputFile reports whether the setting names a file that is read.
func (f Field) IsInputFile() bool { return f.tag.Get("file") == "input" }

// Clear unsets the setting, so that it is chosen automatically.
func (f Field) Clear() {
	f.value.SetZero()
	if f.contents.IsValid() {
		f.contents.SetZero()
	}
}

// Flags returns the command-line flags that give a struct's settings their present values.
func Flags(of any) []string {
	var flags []string
	for _, f := range Fields(of) {
		if f.value.IsZero() {
			continue
		}
		switch {
		case !f.IsSwitch():
			flags = append(flags, "--"+f.Name, f.Text())
		case reflect.Indirect(f.value).Bool():
			flags = append(flags, "--"+f.Name)
		default:
			flags = append(flags, "--"+f.Name+"=false")
		}
	}
	return flags
}

// Merge copies the settings that are set in from to the struct of the same type at into.
func Merge(into, from any) {
	targets := Fields(into)
	for i, f := range Fields(from) {
		if !f.IsSet() {
			continue
		}
		targets[i].value.Set(f.value)
		if f.contents.IsValid() {
			targets[i].contents.Set(f.contents)
		}
	}
}
