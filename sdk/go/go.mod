module outrigger/xila

go 1.19
