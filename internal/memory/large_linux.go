package memory

import "syscall"

// adviseHugePages takes memory that starts a page. The system is free to refuse.
func adviseHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
