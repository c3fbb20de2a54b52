// Bindings by Python's own C API, which compile in a second.
#include <Python.h>

#include "answer.h"

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

static PyObject* call_answer(PyObject*, PyObject*) { return PyLong_FromLong(answer()); }

static PyMethodDef methods[] = {{"answer", call_answer, METH_NOARGS, nullptr}, {}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "plain", nullptr, 0, methods};

PyMODINIT_FUNC JOIN(PyInit_, TORCH_EXTENSION_NAME)() { return PyModuleDef_Init(&definition); }
