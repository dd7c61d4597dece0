module github.com/tickahead/tickahead/bench

go 1.26.0

require github.com/tickahead/tickahead v0.0.0

replace github.com/tickahead/tickahead => ../
