//! The kinds of specialised metadata node that LLVM 3.9 to 22 have, with their fields.

const KINDS: [(&str, &str); 32] = [
    ("DIArgList", ""),
    ("DIAssignID", ""),
    ("DIBasicType", "tag name size align dataSize encoding num_extra_inhabitants flags"),
    ("DICommonBlock", "scope declaration name file line"),
    (
        "DICompileUnit",
        "language sourceLanguageName sourceLanguageVersion file producer isOptimized flags \
         runtimeVersion splitDebugFilename emissionKind enums retainedTypes globals imports macros \
         dwoId splitDebugInlining debugInfoForProfiling nameTableKind rangesBaseAddress sysroot \
         sdk subprograms gnuPubnames",
    ),
    (
        "DICompositeType",
        "tag name file line scope baseType size align offset flags elements runtimeLang enumKind \
         vtableHolder templateParams identifier discriminator dataLocation associated allocated \
         rank annotations num_extra_inhabitants specification bitStride",
    ),
    (
        "DIDerivedType",
        "tag name file line scope baseType size align offset flags extraData dwarfAddressSpace \
         annotations ptrAuthKey ptrAuthIsAddressDiscriminated ptrAuthExtraDiscriminator \
         ptrAuthIsaPointer ptrAuthAuthenticatesNullValues",
    ),
    ("DIEnumerator", "name value isUnsigned"),
    ("DIExpression", ""),
    ("DIFile", "filename directory checksumkind checksum source"),
    ("DIFixedPointType", "tag name size align encoding flags kind factor numerator denominator"),
    ("DIGenericSubrange", "count lowerBound upperBound stride"),
    (
        "DIGlobalVariable",
        "name scope linkageName file line type isLocal isDefinition templateParams declaration \
         align annotations variable",
    ),
    ("DIGlobalVariableExpression", "var expr"),
    ("DIImportedEntity", "tag scope entity file line name elements"),
    ("DILabel", "scope name file line column isArtificial coroSuspendIdx"),
    ("DILexicalBlock", "scope file line column"),
    ("DILexicalBlockFile", "scope file discriminator"),
    ("DILocalVariable", "scope name arg file line type flags align annotations"),
    ("DILocation", "line column scope inlinedAt isImplicitCode atomGroup atomRank"),
    ("DIMacro", "type line name value"),
    ("DIMacroFile", "type line file nodes"),
    ("DIModule", "scope name configMacros includePath apinotes file line isDecl isysroot sysroot"),
    ("DINamespace", "scope name exportSymbols file line"),
    ("DIObjCProperty", "name file line setter getter attributes type"),
    (
        "DIStringType",
        "tag name stringLength stringLengthExpression stringLocationExpression size align encoding",
    ),
    (
        "DISubprogram",
        "scope name linkageName file line type isLocal isDefinition scopeLine containingType \
         virtuality virtualIndex thisAdjustment flags spFlags isOptimized unit templateParams \
         declaration retainedNodes thrownTypes annotations targetFuncName keyInstructions \
         variables function",
    ),
    ("DISubrange", "count lowerBound upperBound stride"),
    (
        "DISubrangeType",
        "name file line scope baseType size align flags lowerBound upperBound stride bias",
    ),
    ("DISubroutineType", "flags cc types"),
    ("DITemplateTypeParameter", "name type defaulted"),
    ("DITemplateValueParameter", "tag name type defaulted value"),
];

/// The labels of a kind's fields, with spaces between them.
pub(crate) fn fields_of(kind: &str) -> Option<&'static str> {
    let generic = (kind == "GenericDINode").then_some("tag header operands");
    KINDS.iter().find(|(name, _)| *name == kind).map(|(_, fields)| *fields).or(generic)
}
