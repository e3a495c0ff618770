# Installing the peers, and cross-checking against them.

.PHONY: arm-tools crosscheck

# Arm's tosa-tools, for tests and benchmarks only. Its programs start faster from their real folder,
# $(ARM_TOOLS)/programs, than through the Python wrappers in bin.
ARM_TOOLS := $(BUILD)/arm-tools
ARM_PYTHON := OPENBLAS_NUM_THREADS=1 $(ARM_TOOLS)/bin/python
ARM_CASES := $(BUILD)/crosscheck/$(if $(SAMPLE),sample-$(SAMPLE),all)-seed-$(or $(SEED),1)

arm-tools: $(ARM_TOOLS)/requirements.txt

$(ARM_TOOLS)/requirements.txt: scripts/arm-requirements.txt | deps-python
	$(call say,pip)python3 -m venv --clear $(ARM_TOOLS)
	@$(ARM_TOOLS)/bin/pip install --quiet --disable-pip-version-check -r $<
	@cd $(ARM_TOOLS) && ln -s lib/python3*/site-packages/bin programs
	@cp $< $@

# For the iree backend, with TOSACHECK_IREE=$(IREE_TOOLS)/bin. Its programs need no other package.
IREE_TOOLS := $(BUILD)/iree-tools

.PHONY: iree-tools
iree-tools: $(IREE_TOOLS)/requirements.txt

$(IREE_TOOLS)/requirements.txt: scripts/iree-requirements.txt | deps-python
	$(call say,pip)python3 -m venv --clear $(IREE_TOOLS)
	@$(IREE_TOOLS)/bin/pip install --quiet --disable-pip-version-check --no-deps -r $<
	@cp $< $@

$(ARM_CASES)/complete: scripts/arm-cases $(ARM_TOOLS)/requirements.txt
	@rm -rf $(@D)
	$(call say,gen)$(ARM_PYTHON) $< $(@D) $(SAMPLE:%=--sample=%) $(SEED:%=--seed=%)
	@touch $@

crosscheck: $(BUILD)/tosacheck $(ARM_CASES)/complete
	@$(ARM_PYTHON) scripts/crosscheck --program $< $(if $(SAMPLE),--sample) $(ARM_CASES) $(LEGACY)
	@$(ARM_PYTHON) scripts/crosscheck-precision --program $< $(BUILD)/crosscheck/precision
	@$(ARM_PYTHON) scripts/crosscheck-vectors --program $<

# Caffe2 itself, as part of PyTorch 1.10.
CAFFE2_TOOLS := $(BUILD)/caffe2-tools

.PHONY: caffe2-tools crosscheck-caffe2
caffe2-tools: $(CAFFE2_TOOLS)/requirements.txt

$(CAFFE2_TOOLS)/requirements.txt: scripts/caffe2-requirements.txt
	@command -v micromamba >/dev/null || { echo 'Install micromamba first.' >&2; exit 1; }
	@rm -rf $(@D)
	$(call say,conda)micromamba create --quiet --yes --prefix $(call quote,$(abspath $(@D))) \
		--override-channels --channel conda-forge --file $<
	@cp $< $@

crosscheck-caffe2: $(BUILD)/tosacheck caffe2-tools
	@OMP_NUM_THREADS=1 $(CAFFE2_TOOLS)/bin/python scripts/crosscheck-caffe2 --program $< \
		$(SEED:%=--seed=%) $(BUILD)/crosscheck/caffe2

# coremltools alone, and with PyTorch and the models' libraries.
COREML_TOOLS := $(BUILD)/coreml-tools
COREML_TORCH := $(BUILD)/coreml-torch

.PHONY: coreml-tools crosscheck-coreml crosscheck-coreml-light
coreml-tools: $(COREML_TOOLS)/requirements.txt

$(COREML_TOOLS)/requirements.txt: scripts/coreml-requirements.txt | deps-python
	$(call say,pip)python3 -m venv --clear $(COREML_TOOLS)
	@$(COREML_TOOLS)/bin/pip install --quiet --disable-pip-version-check -r $<
	@cp $< $@

$(COREML_TORCH)/requirements.txt: $(wildcard scripts/coreml-*requirements.txt)
	@command -v micromamba >/dev/null || { echo 'Install micromamba first.' >&2; exit 1; }
	@rm -rf $(@D)
	$(call say,conda)micromamba create --quiet --yes --prefix $(call quote,$(abspath $(@D))) \
		--override-channels --channel conda-forge --file scripts/coreml-torch-requirements.txt
	@$(@D)/bin/pip install --quiet --disable-pip-version-check \
		-r scripts/coreml-models-requirements.txt
	@cat $^ >$@

crosscheck-coreml: $(BUILD)/tosacheck $(COREML_TORCH)/requirements.txt
	@$(COREML_TORCH)/bin/python scripts/crosscheck-coreml --program $< $(BUILD)/crosscheck/coreml

crosscheck-coreml-light: $(BUILD)/tosacheck coreml-tools
	@$(COREML_TOOLS)/bin/python scripts/crosscheck-coreml --program $< --light \
		$(BUILD)/crosscheck/coreml
