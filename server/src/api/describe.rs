//! The OpenAPI description, made from the types of the handlers.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::State,
    handler::Handler,
    routing::{MethodRouter, get, post},
};
use schemars::{JsonSchema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Value, json};

use crate::{access::Caller, fault::Fault, hub::Hub};

/// A router and its description, which grow together.
pub(super) struct Api {
    router: Router<Arc<Hub>>,
    paths: Value,
    /// The operation that is being described.
    operation: Value,
    /// A field may be optional to send and yet always be sent back, so each way has its generator.
    incoming: SchemaGenerator,
    outgoing: SchemaGenerator,
    has_tokens: bool,
}

/// An argument or the result of a handler.
pub(super) trait Described {
    fn describe(_: &mut Api) {}
}

/// A handler, all of whose types are described.
pub(super) trait Signature<Arguments> {
    fn describe(api: &mut Api);
}

impl Api {
    pub(super) fn new(has_tokens: bool) -> Self {
        let settings = SchemaSettings::draft2020_12().with(|it| it.definitions_path = "/components/schemas".into());
        let [incoming, outgoing] =
            [settings.clone().for_deserialize(), settings.for_serialize()].map(SchemaSettings::into_generator);
        Api { router: Router::new(), paths: json!({}), operation: json!({}), incoming, outgoing, has_tokens }
    }

    pub(super) fn get<H, T: 'static, A>(&mut self, path: &str, id: &str, summary: &str, handler: H)
    where
        H: Handler<T, Arc<Hub>> + Signature<A>,
    {
        self.add(path, "get", id, summary, get(handler), <H as Signature<A>>::describe);
    }

    pub(super) fn post<H, T: 'static, A>(&mut self, path: &str, id: &str, summary: &str, handler: H)
    where
        H: Handler<T, Arc<Hub>> + Signature<A>,
    {
        self.add(path, "post", id, summary, post(handler), <H as Signature<A>>::describe);
    }

    /// Changes the routes so far.
    pub(super) fn wrap(&mut self, change: impl FnOnce(Router<Arc<Hub>>) -> Router<Arc<Hub>>) {
        self.router = change(std::mem::take(&mut self.router));
    }

    pub(super) fn finish(mut self) -> (Router<Arc<Hub>>, Value) {
        let mut schemas = self.incoming.take_definitions(true);
        schemas.extend(self.outgoing.take_definitions(true));
        let description = json!({
            "openapi": "3.1.0",
            "info": { "title": "Planwright", "version": env!("CARGO_PKG_VERSION") },
            "paths": self.paths,
            "components": { "schemas": schemas, "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } } },
        });
        (self.router, description)
    }

    fn add(
        &mut self,
        path: &str,
        method: &str,
        id: &str,
        summary: &str,
        route: MethodRouter<Arc<Hub>>,
        describe: fn(&mut Api),
    ) {
        self.operation = json!({ "operationId": id, "summary": summary, "parameters": [] });
        describe(self);
        self.paths[path][method] = self.operation.take();
        self.wrap(|router| router.route(path, route));
    }

    /// Each field of `T` is a parameter.
    pub(super) fn parameters<T: JsonSchema>(&mut self, place: &str) {
        let object = T::json_schema(&mut self.incoming).to_value();
        for (name, mut schema) in object["properties"].as_object().cloned().unwrap_or_default() {
            let required = object["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            let description = schema["description"].take();
            self.parameter(json!({
                "name": name, "in": place, "required": required, "description": description, "schema": never_null(schema),
            }));
        }
    }

    pub(super) fn parameter(&mut self, mut parameter: Value) {
        if parameter["schema"]["format"] == "uint64" {
            parameter["schema"]["maximum"] = json!(u64::MAX);
        }
        self.operation["parameters"].as_array_mut().expect("an operation begins with the list").push(parameter);
    }

    /// It may be left out if it has no required field.
    pub(super) fn body<T: JsonSchema>(&mut self) {
        let whole = T::json_schema(&mut self.incoming);
        let required = ["required", "oneOf"].iter().any(|key| whole.get(*key).is_some());
        let content = json!({ "application/json": { "schema": self.incoming.subschema_for::<T>() } });
        self.operation["requestBody"] = json!({ "required": required, "content": content });
    }

    pub(super) fn json<T: JsonSchema>(&mut self, status: &str, description: &str) {
        let schema = self.schema::<T>();
        self.response(status, description, json!({ "application/json": { "schema": schema } }));
    }

    pub(super) fn schema<T: JsonSchema>(&mut self) -> Value {
        self.outgoing.subschema_for::<T>().to_value()
    }

    pub(super) fn response(&mut self, status: &str, description: &str, content: Value) {
        self.operation["responses"][status] = json!({ "description": description, "content": content });
    }
}

/// An optional parameter is left out, since a URL cannot say null.
fn never_null(mut schema: Value) -> Value {
    if let Some(present) = schema.pointer("/anyOf/0") {
        return present.clone();
    }
    if let Some(present) = schema.pointer("/type/0") {
        schema["type"] = present.clone();
    }
    schema.as_object_mut().into_iter().for_each(|keywords| keywords.retain(|_, value| !value.is_null()));
    schema
}

impl Described for State<Arc<Hub>> {}

impl Described for Caller {
    fn describe(api: &mut Api) {
        if api.has_tokens {
            api.operation["security"] = json!([{ "token": [] }]);
        }
    }
}

impl<T: JsonSchema> Described for Json<T> {
    fn describe(api: &mut Api) {
        api.json::<T>("200", "What was asked for.");
    }
}

impl<T: Described> Described for Result<T, Fault> {
    fn describe(api: &mut Api) {
        T::describe(api);
        api.json::<Fault>("4XX", "It was refused, and nothing was stored.");
        api.json::<Fault>("5XX", "It failed. It is safe to send again if it has an `id` or a `key`.");
    }
}

macro_rules! signature {
    ($($argument:ident),+) => {
        impl<F, Answer, $($argument: Described),+> Signature<($($argument,)+)> for F
        where
            F: Fn($($argument),+) -> Answer,
            Answer: Future<Output: Described>,
        {
            fn describe(api: &mut Api) {
                $($argument::describe(api);)+
                Answer::Output::describe(api);
            }
        }
    };
}

signature!(A);
signature!(A, B);
signature!(A, B, C);
signature!(A, B, C, D);
signature!(A, B, C, D, E);
