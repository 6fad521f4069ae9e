@echo off
setlocal
set PYTHON=python
where /q py && set PYTHON=py -3
%PYTHON% "%~dp0bootstrap.py" test %*
