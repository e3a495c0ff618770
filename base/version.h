#pragma once

#define TOSACHECK_VERSION "0.1.0"
