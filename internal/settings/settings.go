// Package settings reads the struct tags that make a settings struct its own list of flags, so that
// a setting's name, help, allowed values and spelling on the command line are each written once.
//
// A field with a help tag is a setting, and its json tag names it. The other tags are:
//
//	alias:"centers"             other names
//	oneof:"gd=traingd|adam"     the allowed words, each with its other spellings
//	max:"1"  below:"1"          the largest number allowed, or the first that is not
//	value:"FILE"                the placeholder in the help; FILE marks a file that is read
//
// The zero value of a field means "choose for me". A plain number must therefore be above 0,
// and a setting for which 0 makes sense is a pointer.
package settings

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Error reports a wrong setting, as opposed to a failure of the work itself.
type Error string

func (e Error) Error() string { return string(e) }

// Errorf returns an [Error].
func Errorf(format string, args ...any) error { return Error(fmt.Sprintf(format, args...)) }

// Field is one setting of a struct.
type Field struct {
	Name        string
	Aliases     []string
	Help        string
	Placeholder string

	tag   reflect.StructTag
	value reflect.Value
}

// Fields lists the settings of a struct, those of embedded structs too. Given a pointer, they can be set.
func Fields(of any) []Field {
	var fields []Field
	value := reflect.Indirect(reflect.ValueOf(of))
	for _, f := range reflect.VisibleFields(value.Type()) {
		help, isSetting := f.Tag.Lookup("help")
		if !isSetting {
			continue
		}
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		fields = append(fields, Field{
			Name: name, Aliases: strings.Fields(f.Tag.Get("alias")), Help: help, Placeholder: f.Tag.Get("value"),
			tag: f.Tag, value: value.FieldByIndex(f.Index),
		})
	}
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
func (f Field) IsSet() bool { return !f.value.IsZero() }

// IsSwitch reports whether the setting is a flag that takes no value.
func (f Field) IsSwitch() bool { return f.value.Kind() == reflect.Bool }

// IsList reports whether the setting takes several values.
func (f Field) IsList() bool { return f.value.Kind() == reflect.Slice }

// Choices returns the allowed words, or nil if any value will do.
func (f Field) Choices() []string {
	var choices []string
	for _, spellings := range f.spellings() {
		choices = append(choices, spellings[0])
	}
	return choices
}

func (f Field) spellings() [][]string {
	var all [][]string
	if list := f.tag.Get("oneof"); list != "" {
		for choice := range strings.SplitSeq(list, "|") {
			all = append(all, strings.Split(choice, "="))
		}
	}
	return all
}

// Flags returns the command-line flags that give a struct's settings their present values.
func Flags(of any) []string {
	var flags []string
	for _, f := range Fields(of) {
		switch {
		case !f.IsSet():
		case f.IsSwitch():
			flags = append(flags, "--"+f.Name)
		default:
			flags = append(flags, "--"+f.Name, f.Text())
		}
	}
	return flags
}

// Clear leaves the setting open.
func (f Field) Clear() { f.value.SetZero() }

// Merge copies the settings that are set in from to the struct of the same type at into.
func Merge(into, from any) {
	targets := Fields(into)
	for i, f := range Fields(from) {
		if f.IsSet() {
			targets[i].value.Set(f.value)
		}
	}
}

const noEffect = " has no effect with "

// UnusedName returns the name of the setting that an error of [Unused] is about, and "" for any other error.
func UnusedName(err error) string {
	wrong, _ := errors.AsType[Error](err)
	if flag, _, found := strings.Cut(string(wrong), noEffect); found {
		return strings.TrimPrefix(flag, "--")
	}
	return ""
}

// Unused returns an error if any of the named settings is set, because user would ignore it.
func Unused(of any, user string, names ...string) error {
	for _, f := range Fields(of) {
		if f.IsSet() && slices.Contains(names, f.Name) {
			return Errorf("--%s%s%s: leave it out", f.Name, noEffect, user)
		}
	}
	return nil
}
