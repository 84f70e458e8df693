package tasks

func (*assignProperties) Inert() {}
func (*logProperties) Inert()    {}
func (*failProperties) Inert()   {}
func (*discard) Inert()          {}
