package program

import "syscall"

// dieWithParent keeps a program from running on beside its repeat in a resumed run.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
