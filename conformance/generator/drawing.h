/* What the files that draw attributes and shapes share. */
#pragma once

#include "conformance/generator/recipe.h"

/* Gives a list attribute `count` values from `low` to `high`, and returns them. */
int32_t *draw_list(Recipe *recipe, Attribute which, size_t count, int32_t low, int32_t high);

/* Replaces what was drawn with the attributes that the suite gives. */
void apply_pins(Recipe *recipe);

/* Adds the next input, with the type that the operator table gives it. */
Tensor *add_input(Recipe *recipe, Shape shape);

/* Adds a SHAPE parameter, and returns its values. */
int64_t *add_shape_parameter(Recipe *recipe, int count);

Shape draw_sizes(const Recipe *recipe, int rank, Dim largest);

/* For the innermost axis: small, or around a vector width. */
Dim draw_channels(const Recipe *recipe);

bool tests_level(const Recipe *recipe);

/* The limit itself, or one more beyond the level. */
int32_t at_limit(const Recipe *recipe, int64_t limit);

/* windows.c */
void draw_convolution(Recipe *recipe);
void draw_pool(Recipe *recipe);
void draw_matrices(Recipe *recipe);
void draw_fft(Recipe *recipe);
void draw_resize(Recipe *recipe);
