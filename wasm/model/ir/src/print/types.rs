//! Types.

use super::Printer;
use crate::{StructBody, Type, TypeId};

impl Printer<'_> {
    pub(super) fn ty(&mut self, id: TypeId) {
        let types = &self.module.types;
        match &types[id] {
            Type::Void => self.put("void"),
            Type::Label => self.put("label"),
            Type::Metadata => self.put("metadata"),
            Type::Token => self.put("token"),
            Type::X86Amx => self.put("x86_amx"),
            Type::Int(bits) => put!(self, "i{bits}"),
            Type::Byte(bits) => put!(self, "b{bits}"),
            Type::Float(kind) => self.put(kind.keyword()),
            Type::Ptr { space } if self.is_old() => {
                self.ty(types.written_pointee(id).unwrap_or(TypeId::I8));
                self.address_space(*space);
                self.put("*");
            }
            Type::Ptr { space } => {
                self.put("ptr");
                self.address_space(*space);
            }
            Type::Vector { len, element, scalable } => {
                put!(self, "<{}{len} x ", if *scalable { "vscale x " } else { "" });
                self.ty(*element);
                self.put(">");
            }
            Type::Array { len, element } => {
                put!(self, "[{len} x ");
                self.ty(*element);
                self.put("]");
            }
            Type::Struct(body) => self.struct_body(body),
            Type::Named(named) => put!(self, "%{}", types.structs[*named].name),
            Type::Function { result, params, variadic } => {
                self.ty(*result);
                self.list((" (", ""), params.iter().copied(), Self::ty);
                self.close_params(*variadic);
            }
            Type::Target { name, types, ints } => {
                put!(self, "target(\"{name}\"");
                self.list(
                    (if types.is_empty() { "" } else { ", " }, ""),
                    types.iter().copied(),
                    Self::ty,
                );
                ints.iter().for_each(|int| put!(self, ", {int}"));
                self.put(")");
            }
        }
    }

    pub(super) fn close_params(&mut self, variadic: bool) {
        self.put_if(variadic && !self.out.ends_with('('), ", ");
        self.put(if variadic { "...)" } else { ")" });
    }

    pub(super) fn address_space(&mut self, space: u32) {
        if space != 0 {
            put!(self, " addrspace({space})");
        }
    }

    pub(super) fn struct_body(&mut self, body: &StructBody) {
        self.list(braces(body), body.fields.iter().copied(), Self::ty);
    }
}

pub(super) fn braces(body: &StructBody) -> (&'static str, &'static str) {
    match (body.packed, body.fields.is_empty()) {
        (false, false) => ("{ ", " }"),
        (false, true) => ("{", "}"),
        (true, false) => ("<{ ", " }>"),
        (true, true) => ("<{", "}>"),
    }
}
