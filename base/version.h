#pragma once

#define TOSACHECK_VERSION "0.2.0"
