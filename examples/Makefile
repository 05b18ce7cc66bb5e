# An experiment: every table at every map size and seed, each with a picture and its errors.
#
#     make -j4 -f examples/Makefile DATA=sample_data TABLES="data new"
#
# esom writes each output whole or not at all, so an interrupted make can simply be run again.

ESOM ?= esom
DATA ?= .
OUT ?= results
TABLES ?= $(basename $(notdir $(wildcard $(DATA)/*.lrn)))
SIZES ?= 30x50 50x82
SEEDS ?= 0 1

# A run is named TABLE.ROWSxCOLUMNS.SEED, so a table's own name holds no dot.
RUNS := $(foreach t,$(TABLES),$(foreach m,$(SIZES),$(foreach s,$(SEEDS),$(OUT)/$t.$m.$s)))
field = $(word $1,$(subst ., ,$*))
side = $(word $1,$(subst x, ,$(call field,2)))
table = $(DATA)/$(call field,1).lrn
classes = $(wildcard $(DATA)/$(call field,1).cls)

.PHONY: all
.SECONDARY:
.SECONDEXPANSION:
.DELETE_ON_ERROR:

all: $(RUNS:=.png) $(RUNS:=.json)

# A pattern rule with several targets runs once for all of them, also under -j.
$(OUT)/%.wts $(OUT)/%.bm $(OUT)/%.umx: $$(table) | $(OUT)
	$(ESOM) train $< -o $(OUT)/$* --quiet --normalize robust \
		--rows $(call side,1) --columns $(call side,2) --seed $(call field,3)

$(OUT)/%.png: $(OUT)/%.wts $(OUT)/%.bm $$(classes)
	$(ESOM) umatrix $< --bm $(OUT)/$*.bm $(addprefix --cls ,$(classes)) --tiled --quiet -o $@

$(OUT)/%.json: $(OUT)/%.wts $$(table)
	$(ESOM) quality $^ --json --quiet > $@

$(OUT):
	mkdir -p $@
